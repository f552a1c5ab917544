"""Tells the main content of a page from its menus, banners and footers. Start at `selection`."""
