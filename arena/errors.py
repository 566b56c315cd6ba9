"""The one way in which the arena refuses."""


class ArenaError(ValueError):
    """Bad input or a faulty player. The text is one line, with the cause and the fix."""


def missing_extra(need: str, extra: str) -> str:
    return f'{need}: run pip install ".[{extra}]" in the project\'s folder'
