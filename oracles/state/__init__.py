"""What is remembered between calls. All of it is disposable."""
