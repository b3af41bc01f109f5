"""The tsc oracle: finds the projects that a change affects, builds what they need, checks them."""
