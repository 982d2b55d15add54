"""The one kind of error that users see."""


class UserError(Exception):
    """Bad input. The message names the cause and is shown as it is, with no traceback."""
