"""Live sources: tickets, pages and chat, copied by `oracles memory sync` into a local cache."""
