"""The one misuse that an estimator cannot see in its arguments: a tool that has sorted the labels.

Bagging, voting, stacking and ``cross_val_predict`` replace labels by their sorted positions, which
are plain integers, and scikit-learn's metrics take probabilities to be in sorted order. Only the
call stack shows either. `OrdinalClassifier` with an ``order`` is right in all of them.
"""

import inspect
from collections.abc import Iterator
from types import FrameType
from typing import Any

from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.model_selection import cross_val_predict

from ordinalstats._inputs import as_column, encode_labels, preview
from ordinalstats._notes import Note, warn
from ordinalstats._typing import Order
from ordinalstats.errors import ClassOrderError, FitWarning

_ENSEMBLES = (BaggingClassifier, StackingClassifier, VotingClassifier)
_SORTING_MODULES = ("sklearn.ensemble.", "sklearn.calibration", "sklearn.multiclass")
_PLUMBING = ("sklearn.", "joblib.", "ordinalstats.", "contextlib")
_CAUSE = (
    "scikit-learn's ensembles of classifiers, and cross_val_predict(method='predict_proba'), "
    "replace the labels by their sorted positions, which loses any other class order."
)
_ADVICE = "Use OrdinalClassifier(estimator, order=[...]), with the labels from lowest to highest"
_PERHAPS_SORTED = Note(
    "recoded_labels",
    _CAUSE,
    FitWarning,
    python=f"If the labels' own order is not their sorted one: {_ADVICE}.",
)


def refuse_lost_order(order: Order) -> None:
    """Refuse labels whose order was lost on their way to ``fit``."""
    tool, original = _find_sorting()
    if tool is None:
        return
    if order is not None:
        reads_columns = (
            not isinstance(tool, StackingClassifier) and getattr(tool, "voting", "") != "hard"
        )
        if list(order) == list(range(len(order))):
            return
        if reads_columns or set(order) != set(range(len(order))):
            raise ClassOrderError(f"{_CAUSE} {_ADVICE}.")
    elif original is None:  # A parallel worker cannot see the original labels.
        seen = getattr(tool, "classes_", None)
        if seen is None:
            warn(_PERHAPS_SORTED)
        elif seen.dtype.kind not in "biuf":
            raise ClassOrderError(f"{_CAUSE} {_ADVICE}.")
    else:
        try:
            classes: list[Any] = list(encode_labels(as_column(original, "y"), None)[0])
        except ClassOrderError as error:
            raise ClassOrderError(f"{_CAUSE} {_ADVICE}.") from error
        if classes != sorted(classes):
            raise ClassOrderError(f"{_CAUSE} {_ADVICE}.")


def may_have_sorted_labels() -> bool:
    """Tell whether a caller is one of the tools that replace labels by their sorted positions."""
    return any(
        _module(frame).startswith(_SORTING_MODULES)
        or (frame.f_code.co_name == "_fit_and_predict" and frame.f_locals["method"] != "predict")
        for frame in _callers()
    )


def refuse_sorting_metric(classes: list[Any]) -> None:
    """Refuse to hand a metric such as ``log_loss`` columns that it would mislabel."""
    if classes == sorted(classes):
        return
    method = None
    for frame in _callers():
        if frame.f_code.co_name == "_get_response_values":
            method = getattr(frame.f_locals.get("prediction_method"), "__name__", None)
        scorer = frame.f_locals.get("self") if frame.f_code.co_name == "_score" else None
        metric = getattr(getattr(scorer, "_score_func", None), "__module__", "")
        is_told = len(classes) == 2 and "pos_label" in getattr(scorer, "_kwargs", ())
        if method == "predict_proba" and metric.startswith("sklearn.") and not is_told:
            raise ClassOrderError(
                "scikit-learn's metrics take probabilities to be in the sorted order of the "
                f"labels, but the classes are {preview(classes)}. {_ADVICE}."
            )


def _find_sorting() -> tuple[Any, Any]:
    """Return the tool that has sorted the labels, and the original ones if they are in sight."""
    tool = None
    for frame in _callers():
        name, names = frame.f_code.co_name, frame.f_locals
        if name == "_fit_and_predict" and names.get("method") == "predict_proba":
            tool = cross_val_predict
        elif name == "_parallel_build_estimators" and isinstance(names["ensemble"], _ENSEMBLES):
            tool = names["ensemble"]
        # The tools overwrite y, but their decorators still hold the arguments.
        elif name == "wrapper" and isinstance(names.get("estimator"), _ENSEMBLES):
            return names["estimator"], _argument_y(names, 1)
        elif tool and name == "wrapper" and names.get("func") is inspect.unwrap(cross_val_predict):
            return tool, _argument_y(names, 2)
    return tool, None


def _argument_y(names: dict[str, Any], position: int) -> Any:
    given = names.get("args", ())
    return given[position] if len(given) > position else names.get("kwargs", {}).get("y")


def _callers() -> Iterator[FrameType]:
    """Yield the callers up to the first that chose the labels itself: the user's code, or ours."""
    frame = inspect.currentframe()
    while frame and _module(frame).startswith(_PLUMBING) and frame.f_code.co_name != "fit_inner":
        yield frame
        frame = frame.f_back


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", ""))
