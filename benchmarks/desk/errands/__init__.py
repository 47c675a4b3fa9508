"""What people do at the desk, as calls that are timed, each in a situation that allows it."""
