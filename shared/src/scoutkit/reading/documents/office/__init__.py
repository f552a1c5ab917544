"""What the formats that are ZIP archives have in common. Their readers run in a child process."""
