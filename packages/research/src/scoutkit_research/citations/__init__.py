"""Reading a draft: its list of references, its citations in any style, and the claims that they cover."""
