"""What the index of pictures and the index of documents share."""
