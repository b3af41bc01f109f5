"""The model of Markdown documents: parsing, types, sections and the files they cover."""
