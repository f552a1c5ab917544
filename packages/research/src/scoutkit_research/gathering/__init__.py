"""Finding and reading sources: by a model with tools, by several at once, or with no model."""
