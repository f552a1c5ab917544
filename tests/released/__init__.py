"""What release 0.1.0 offered and stored. `scripts/pin_release.py` made the files here, and they never change."""
