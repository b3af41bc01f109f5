"""JavaScript and TypeScript, with the CSS, JSON and Markdown that their formatters also take."""
