"""The measurements. Each takes a desk, checks what it gets back, and returns figures."""
