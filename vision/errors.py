class VisionError(Exception):
    """A model or a set of pictures cannot be used. The message gives the cause and the fix."""
