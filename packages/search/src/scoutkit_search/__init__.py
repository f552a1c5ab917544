"""Search providers, the fallback chain and places."""
