"""Reading a web address: the guard, the download, the cache and the browser. Start at `reader`."""
