"""One file a provider, each behind the interface in `base`."""
