"""The ways of writing: by a model, whole or in sections, or as a dossier of passages."""
