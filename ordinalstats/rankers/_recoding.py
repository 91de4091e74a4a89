"""A guard against ``cross_val_predict``, which sorts the labels to ask for probabilities."""

import inspect
from numbers import Real

from sklearn.preprocessing import LabelEncoder

from ordinalstats._display import warn
from ordinalstats._typing import Order
from ordinalstats.errors import ClassOrderError, FitWarning

_CAUSE = (
    "cross_val_predict(method='predict_proba') replaces the labels by their sorted positions, "
    "which loses any other class order. Pass it the integer codes 0..K-1 in class order, "
    "such as y.cat.codes"
)


def refuse_recoded_labels(order: Order) -> None:
    """Refuse labels that were sorted on their way to ``fit``.

    They arrive as plain integers, so only the call stack tells them from the user's own.
    """
    recoded, encoder = False, None
    frame = inspect.currentframe()
    while frame and encoder is None:
        if (
            frame.f_globals.get("__name__") == "sklearn.model_selection._validation"
            and frame.f_code.co_name in ("_fit_and_predict", "cross_val_predict")
            and frame.f_locals.get("method") == "predict_proba"
        ):
            recoded = True
            encoders = (v for v in frame.f_locals.values() if isinstance(v, LabelEncoder))
            encoder = next(encoders, None)
        frame = frame.f_back
    if not recoded:
        return
    text = encoder is not None and not all(isinstance(c, Real) for c in encoder.classes_.tolist())
    if text or (order is not None and list(order) != list(range(len(order)))):
        raise ClassOrderError(f"{_CAUSE}, and leave order unset.")
    if encoder is None and order is None:  # A parallel worker cannot see the original labels.
        warn(f"{_CAUSE}. If you did, confirm it with order=range(K).", FitWarning)
