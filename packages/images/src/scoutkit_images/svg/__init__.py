"""SVG, drawn in a child process from a copy that links to nothing."""
