"""From evidence to text: written by a model, checked and mended; or quoted with no model."""
