"""What a run has found: its sources and its notes."""
