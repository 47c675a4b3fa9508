"""What the desk's pages and API read."""
