"""Oracles for JavaScript and TypeScript. Their formatters also handle CSS, JSON and Markdown."""
