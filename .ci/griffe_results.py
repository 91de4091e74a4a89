"""Tell griffe that a result which needs private fields has no public constructor."""

from typing import Any

import griffe


class PrivateConstructors(griffe.Extension):
    """Forget the constructors that no user's program can have called."""

    def on_class(self, *, cls: griffe.Class, **kwargs: Any) -> None:
        """Empty the signature of a constructor with a required private parameter."""
        made = cls.members.get("__init__")
        if isinstance(made, griffe.Function) and any(
            parameter.name.startswith("_") and parameter.required for parameter in made.parameters
        ):
            made.parameters = griffe.Parameters()
