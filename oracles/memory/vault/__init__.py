"""The vault, where agents and hooks write drafts, notes, lessons, journals and stubs."""
