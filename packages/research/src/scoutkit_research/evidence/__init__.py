"""What a run has found: its sources, its notes, and where they disagree."""
