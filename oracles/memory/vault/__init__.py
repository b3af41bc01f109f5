"""What machines write to the memory: drafts, notes, lessons, journals and stubs."""
