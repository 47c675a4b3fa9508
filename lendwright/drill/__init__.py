"""`lendwright drill`: check the promise under faults, on a scratch desk. See docs/drill.md."""
