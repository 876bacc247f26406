"""The error that a user can mend."""


class InputError(Exception):
    """Bad input. The message names the file, the place in it and the fix."""
