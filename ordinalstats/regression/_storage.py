"""A saved model's file, whose format is in docs/modelling/prediction-models.md."""

import json
import operator
from collections.abc import Sequence
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd

from ordinalstats._notes import Note, Notes, records
from ordinalstats._typing import Floats
from ordinalstats.errors import DegenerateDataError, InputError
from ordinalstats.estimates._api import Intervals
from ordinalstats.fitting._api import LINKS, Errors, PortableTerms, Span, WaldInference, as_plain
from ordinalstats.regression._class_law import ClassLaw, FitErrors, RandomPart
from ordinalstats.regression._parameters import Parameters

_FORMAT, _VERSION = "ordinalstats regression", 1
_UNSOUND = {"not_converged", "separation"}


@dataclass(frozen=True, eq=False)
class StoredErrors:
    """A root of the covariance, with each value's own degrees of freedom."""

    root: Floats
    degrees: Floats
    unsettled: Sequence[FitErrors]

    def of(self, gradients: Floats) -> tuple[Floats, Floats]:
        """Return standard errors, and the degrees of freedom of the values that they rest on."""
        parts = (gradients * np.linalg.norm(self.root, axis=1)) ** 2 + 1e-200
        with np.errstate(divide="ignore"):
            degrees = parts.sum(axis=1) / (parts @ (1 / self.degrees))
        errors = np.linalg.norm(gradients @ self.root, axis=1)
        for each in self.unsettled:
            errors[each.is_unknown(gradients)] = np.nan
        return errors, degrees


def write_model(model: Any, path: str | PathLike[str]) -> None:
    """Write a `RegressionModel`."""
    if _UNSOUND & set(model.notes.codes):
        raise DegenerateDataError(
            "The fit did not converge, or separates the classes, so its estimates are arbitrary. "
            'Simplify the model, or fit it with penalty="cv".'
        )
    law, parameters, root = model._law, model._parameters, model._law.errors.root
    inference = parameters.inference
    table = model.to_frame()[["standard_error", "df", "bias"]].assign(
        name=parameters.names,
        in_words=list(parameters.in_words.values()),
        kind=parameters.kinds,
        spline=parameters.splines,
        place=parameters.places,
        moves_scale=parameters.moves_scale,
    )
    table = table.astype(object).where(table.notna() & (table != np.inf), None)
    content = {
        "format": _FORMAT,
        "version": _VERSION,
        "description": model._description,
        "response": model._response,
        "classes": list(map(as_plain, model.order)),
        "class_counts": list(model.class_counts.values()),
        "link": model.link,
        **vars(model._portable),
        "random": [{"name": as_plain(x.name), "slopes": x.slopes} for x in law.random],
        "values": law.values,
        "unpenalised": law.unpenalised,
        # A triangle keeps the covariance, and nothing of any one cluster's or imputation's part.
        "covariance_root": np.linalg.qr(root.T).R.T,
        "unsettled": [
            {"basis": x.to_values, "directions": x.errors.unknown} for x in law.errors.unsettled
        ],
        "left_out": [span and vars(span) for span in law.spans],
        "intervals": model.intervals,
        "parameters": table.to_dict("records"),
        "reference_levels": {k: as_plain(x) for k, x in model.reference_levels.items()},
        "lines": {str(name): str(line) for name, line in model._lines.items()},
        "method": [inference.source, inference.description],
        "odds_hold": model._odds_hold,
        "notes": [[note.code, note.finding] for note in records(model.notes)],
    }
    lines = [
        f"  {json.dumps(key)}: {json.dumps(x, default=np.ndarray.tolist, allow_nan=False)}"
        for key, x in content.items()
    ]
    Path(path).write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="ascii")


def read_fields(path: str | PathLike[str]) -> dict[str, Any]:
    """Return the fields of the `RegressionModel` that a file holds."""
    try:
        content = json.loads(Path(path).read_bytes())
        if content["format"] != _FORMAT:
            raise ValueError(f"its format is {content['format']!r:.40}")
        if (version := operator.index(content["version"])) == _VERSION:
            return _fields(content)
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{path} is no saved model, or is damaged: {cause}.") from None
    raise InputError(
        f"{path} has version {version!r:.20} of the format, and this release reads version "
        f"{_VERSION}. Upgrade ordinalstats."
    )


def _fields(content: dict[str, Any]) -> dict[str, Any]:
    terms = PortableTerms(**{each.name: content[each.name] for each in fields(PortableTerms)})
    terms.check()
    order, rows = tuple(map(as_plain, content["classes"])), pd.DataFrame(content["parameters"])
    if content["intervals"] not in get_args(Intervals) or not 1 < len(set(order)) == len(order):
        raise ValueError("its intervals or classes are not valid")
    places, degrees = rows["place"].to_numpy(np.intp), rows["df"].astype(float).fillna(np.inf)
    by_value = np.full(len(content["values"]), degrees.min())
    by_value[places] = degrees
    law = _law(content, terms, by_value)
    source, description = map(str, content["method"])
    inference = WaldInference(
        estimates=(law.values if law.unpenalised is None else law.unpenalised)[places],
        shrunk=None if law.unpenalised is None else law.values[places],
        errors=rows["standard_error"].astype(float).to_numpy(),
        is_threshold=(rows["kind"] == "threshold").to_numpy(),
        degrees_of_freedom=degrees.to_numpy(),
        bias=rows["bias"].to_numpy(float),
        source=source,
        description=description,
    )
    root = law.errors.root
    root = np.where(np.isnan(inference.errors)[:, None], np.nan, root[places])
    parameters = Parameters(
        names=pd.Index(rows["name"].tolist()),
        in_words=dict(zip(rows["name"], rows["in_words"], strict=True)),
        kinds=rows["kind"].to_numpy(str),
        splines=rows["spline"].to_numpy(str),
        places=places,
        is_flat=np.zeros(len(rows), bool),
        moves_scale=rows["moves_scale"].to_numpy(bool),
        covariance=root @ root.T,
        inference=inference,
        standard=inference,
    )
    return {
        "class_counts": dict(zip(order, map(int, content["class_counts"]), strict=True)),
        "link": content["link"],
        "intervals": content["intervals"],
        "reference_levels": dict(content["reference_levels"]),
        "notes": Notes(Note(str(code), str(finding)) for code, finding in content["notes"]),
        "_description": str(content["description"]),
        "_response": str(content["response"]),
        "_lines": dict(content["lines"]),
        "_odds_hold": str(content["odds_hold"]),
        "_parameters": parameters,
        "_encoder": terms,
        "_law": law,
    }


def _law(content: dict[str, Any], terms: PortableTerms, degrees: Floats) -> ClassLaw:
    n_values, n_nominal = len(degrees), terms.width("nominal")
    widths = n_nominal + terms.width("location"), terms.width("scale")
    root, unpenalised = content["covariance_root"], content["unpenalised"]
    spans = [
        span
        and Span(
            _numbers(span["center"], n),
            *(_numbers(span[k], n, -1) for k in ("to_coef", "relations")),
        )
        for span, n in zip(content["left_out"], widths, strict=True)
    ]
    unsettled = []
    for each in content["unsettled"]:
        basis = _numbers(each["basis"], n_values, -1)
        directions = _numbers(each["directions"], min(len(each["directions"]), basis.shape[1]), -1)
        unsettled.append(FitErrors(Errors(np.eye(len(directions)), directions), basis))
    law = ClassLaw(
        link=LINKS[content["link"]],
        values=_numbers(content["values"], n_values),
        errors=StoredErrors(_numbers(root, n_values, -1), degrees, unsettled),
        has_scale=bool(terms.terms["scale"] or terms.offsets["scale"]),
        random=[RandomPart(as_plain(x["name"]), dict(x["slopes"])) for x in content["random"]],
        spans=spans,
        unpenalised=unpenalised and _numbers(unpenalised, n_values),
    )
    n_cuts = len(content["classes"]) - 1
    has_slopes = all(j in range(widths[0]) for part in law.random for j in part.slopes.values())
    if law.n_fixed != n_cuts * (1 + n_nominal) + sum(widths) - n_nominal or not has_slopes:
        raise ValueError("its values do not match its terms")
    if not n_nominal and (np.diff(law.values[:n_cuts]) <= 0).any():
        raise ValueError("its thresholds do not rise")
    if any(np.linalg.eigvalsh(x)[0] < -1e-9 * np.trace(x) for x in law.covariances):
        raise ValueError("it has a negative variance")
    return law


def _numbers(listed: Any, *shape: int) -> Floats:
    found = np.array(listed, float)
    if not np.isfinite(found).all() or found.ndim != len(shape) or len(found) != shape[0]:
        raise ValueError("a list of numbers has the wrong length, or holds something else")
    return found
