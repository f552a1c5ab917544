"""A finished report, and the forms that it is given in."""
