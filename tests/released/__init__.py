"""What the releases documented and stored. `scripts/pin_release.py` made the files here, and they never change."""
