"""Generated desks of any size."""
