"""Local paths: the allowed folders, and the forms in which people paste a path."""
