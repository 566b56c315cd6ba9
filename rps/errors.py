"""What can go wrong, in terms that each front end turns into a message."""

import sys


class Refused(Exception):
    """The rules do not allow this. The text tells the player why, and what to do."""

    @property
    def sentence(self) -> str:
        """The text as it was given, which `str()` would strip of its wording."""
        return self.args[0] if self.args and isinstance(self.args[0], str) else str(self)


class NotYours(Refused):
    """The button belongs to no game of this player's."""


class Deleted(NotYours):
    """The game that a message shows is no longer stored, so it should not stay on show."""


class StoreError(Exception):
    """The store could not do it. The text is for the host, and may name a path."""


class Unavailable(StoreError):
    """The disk or the database failed, and nothing was changed."""


class Unreadable(Unavailable):
    """The system would not give one file. Others may be fine, and so may this one later."""


class Unconfirmed(Unavailable):
    """It failed in the middle of a save, which may or may not have gone through."""


class Damaged(StoreError):
    """Stored data cannot be read. It is left as it is."""


class NewerFormat(Damaged):
    """A later version of the bot wrote this."""


class Conflict(StoreError):
    """The record changed after it was loaded. Load it again and redo the change."""


def missing_extra(need: str, extra: str) -> str:
    """Ends `need` with a command. It never names `rps-bot`, which on PyPI is not this project."""
    command = f'{sys.executable} -m pip install -e ".[{extra}]"'
    return f"{need}, from the extra `{extra}`: run `{command}` in the project's folder"
