"""Answers language server queries for the command line and the MCP server."""
