"""PDF: from glyphs to lines, columns and tables. It runs in a child process. Start at `pages`."""
