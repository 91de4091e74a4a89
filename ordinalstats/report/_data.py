"""The columns of a study, and the part that each plays."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from ordinalstats._inputs.sample import Sample, as_samples
from ordinalstats._typing import Direction, Order
from ordinalstats.errors import InputError


@dataclass(frozen=True, kw_only=True, eq=False)
class StudyData:
    """Labels, markers by name, and any of counts, sample_weight and cluster."""

    label: str
    labels: Any
    markers: Mapping[str, Any]
    order: Order = None
    decreasing: Collection[str] = ()
    design: Mapping[str, Any] = field(default_factory=dict)
    design_names: Mapping[str, str] = field(default_factory=dict)

    def direction(self, name: str) -> Direction:
        """Return a marker's declared direction."""
        return "decreasing" if name in self.decreasing else "increasing"

    def arguments(self, name: str) -> dict[str, Any]:
        """Return the arguments that analyse one marker on the rows that are complete for it."""
        options = {"order": self.order, "direction": self.direction(name), "nan_policy": "omit"}
        return {"y_true": self.labels, "y_score": self.markers[name], **options, **self.design}

    def sample(self, name: str) -> Sample:
        """Check one marker, naming columns and not arguments in a refusal."""
        marker = {f"column {name!r}": (self.markers[name], self.direction(name))}
        try:
            return as_samples(
                self.labels, marker, order=self.order, nan_policy="omit", **self.design
            )[0]
        except InputError as error:
            message = str(error)
            for argument, column in {"y_true": self.label, **self.design_names}.items():
                if message.startswith(f"{argument} ") or f"in {argument}" in message:
                    message = message.replace(argument, f"column {column!r}", 1)
            prefix = f"For {name!r}: " if "no cases left" in message else ""
            error.args = (prefix + message[0].upper() + message[1:],)
            raise
