class SetupError(Exception):
    """Something that whoever runs the desk must put right. Commands print it with no traceback."""
