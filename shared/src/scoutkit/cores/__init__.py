"""Heavy computing, spread over the cores."""
