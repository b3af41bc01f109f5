"""Questions to language servers, as the command line and the MCP server put them."""
