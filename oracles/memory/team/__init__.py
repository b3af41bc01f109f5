"""The team's store: an exchange of documents between projects, on PostgreSQL."""
