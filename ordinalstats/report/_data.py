"""The columns of a study, and the part that each plays."""

import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from ordinalstats._inputs import Sample, as_samples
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
    speaks_in_flags: bool = False  # Whether the user came by the command line.

    def hint(self, message: str, marker: str = "") -> str:
        """Reword a library message's advice for what this user can type."""
        marker = marker or next((n for n in self.markers if message.startswith(f"{n}: ")), "")
        if self.speaks_in_flags:
            flag, weights = f"--decreasing {shlex.quote(marker)}", "with --weight"
            advice = {"n_resamples": "--n-resamples", "confidence_level": "--confidence-level"}
            turn, turn_back = f"pass {flag}", f"leave out {flag}"
        else:
            advice, weights = {}, "as sample_weight"
            turn, turn_back = f"list {marker!r} in decreasing", f"take {marker!r} out of decreasing"
        advice |= {
            'pass direction="decreasing"': turn,
            'pass direction="increasing"': turn_back,
            "as sample_weight": weights,
            'The "auto" interval': "The interval",
            ', and methods other than the "auto" interval may understate the uncertainty': "",
            "; alpha > 0 gives finite coefficients": "",
        }
        for old, new in advice.items():
            message = message.replace(old, new)
        return message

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
            message = self.hint(str(error), name)
            for argument, column in {"y_true": self.label, **self.design_names}.items():
                if message.startswith(f"{argument} ") or f"in {argument}" in message:
                    message = message.replace(argument, f"column {column!r}", 1)
            message = message[0].upper() + message[1:].replace("' are freq", "' holds freq", 1)
            if "no cases left" in message:
                message = f"For {name!r}: {message}"
                if self.speaks_in_flags and len(self.markers) > 1:
                    message += " Or name the other markers with --score."
            error.args = (message,)
            raise
