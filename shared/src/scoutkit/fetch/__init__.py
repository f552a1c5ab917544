"""Downloads: the address guard, connections, robots.txt and the browser."""
