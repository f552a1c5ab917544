"""The formats that Office used before 2007: .doc, .xls, .ppt and .rtf."""
