"""A draft, however it lays out its citations, as claims with the numbers of their sources."""
