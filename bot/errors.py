"""Failures that end a command with one line and no traceback."""


class Failure(Exception):
    """The command could not do its job. The text names the cause and the fix."""

    status = 1


class UsageError(Failure):
    """A setting, flag or file is wrong, so trying again will not help."""

    status = 2
