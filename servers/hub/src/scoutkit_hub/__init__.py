"""The scoutkit command."""
