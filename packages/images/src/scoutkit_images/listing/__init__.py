"""Finding pictures in folders."""
