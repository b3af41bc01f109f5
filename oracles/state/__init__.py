"""State that is kept between hook calls. All of it is disposable."""
