"""The one error that users see without a traceback."""


class InputError(Exception):
    """A fault in the user's files or settings. The message names the file, cause and remedy."""
