"""The layered settings, and which of them a person has trusted."""
