"""Small models that run on this machine. They need the `models` extra, and only `scoutkit models` downloads them."""
