"""The operations console: what is waiting or wrong, and the controls that put it right."""
