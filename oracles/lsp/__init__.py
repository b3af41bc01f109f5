"""The client for language servers, and the pool that keeps them warm in the daemon."""
