"""HTML: parsing, what is visible, metadata, embedded data and Markdown."""
