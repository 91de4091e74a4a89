"""Names that are imported on first use, so that no one waits for a library they do not need."""

from collections.abc import Callable, Collection, Mapping
from importlib import import_module


def lazy_attributes(
    module: str, homes: Mapping[str, Collection[str]], subpackages: Collection[str] = ()
) -> Callable[[str], object]:
    """Return a module's ``__getattr__``; ``homes`` lists the names that each module defines.

    Assign it under ``if not TYPE_CHECKING``, or type checkers accept any misspelt name.
    """

    def find(name: str) -> object:
        if name in subpackages:
            return import_module(f"{module}.{name}")
        for home, names in homes.items():
            if name in names:
                return getattr(import_module(home), name)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find
