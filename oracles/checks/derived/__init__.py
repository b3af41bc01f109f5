"""Finds derived files that went stale: lock files, migrations and generated code."""
