"""The built-in strategies, and the registry that finds them and the plug-ins."""

from rps import Strategy
from strategies.plugins.files import as_plug_in
from strategies.plugins.isolation import isolated
from strategies.registry import DEFAULT, Registry, installed
from strategies.spec import SpecError

__all__ = ["DEFAULT", "Registry", "SpecError", "create", "installed", "isolated", "names"]


def create(spec: str) -> Strategy:
    """Builds a strategy from `name` or `name:key=value,...`. Raises SpecError, a ValueError.

    The name may be the path of a `.py` file, which is then run: never pass a stranger's text.
    """
    files, spec = as_plug_in(spec, names())
    return (Registry(files) if files else installed()).create(spec)


def names() -> list[str]:
    """The built-in strategies, then the plug-ins."""
    return installed().names()
