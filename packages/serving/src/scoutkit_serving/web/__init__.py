"""What the search and research servers share: their calls run as jobs, and either can answer for the other's."""
