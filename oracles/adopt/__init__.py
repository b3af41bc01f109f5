"""`oracles init`: reads what a project runs to check itself, and turns that into settings."""
