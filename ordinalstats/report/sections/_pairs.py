"""Differences between pairs, read from the better of the two."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from ordinalstats._display import is_significant
from ordinalstats.report._blocks import Text
from ordinalstats.report._words import estimate_of, listed

_MOST_NAMED = 3


def from_the_better(
    pairs: Iterable[dict[str, Any]], ranked: Sequence[Hashable]
) -> list[dict[str, Any]]:
    """Put the higher ranked of each pair first, and the pairs in the order of the ranking."""
    rank, turned = {name: j for j, name in enumerate(ranked)}, []
    for pair in pairs:
        flipped = {"first": pair["second"], "second": pair["first"]}
        flipped |= {"difference": -pair["difference"], "low": -pair["high"], "high": -pair["low"]}
        turned.append(pair if rank[pair["first"]] < rank[pair["second"]] else pair | flipped)
    return sorted(turned, key=lambda pair: (rank[pair["first"]], rank[pair["second"]]))


def against_the_best(turned: Sequence[dict[str, Any]], best: str) -> Text:
    """Say from which of the others the best one is shown to differ."""
    own = {pair["second"]: pair for pair in turned if pair["first"] == best}
    alike = [name for name, pair in own.items() if not is_significant(pair["adjusted_pvalue"])]
    beaten = [name for name, pair in own.items() if name not in alike and pair["difference"] > 0]
    ahead = [name for name in own if name not in alike + beaten]
    said = []
    if ahead:
        said.append(f"On the cases that have every marker, {best} is worse than {listed(ahead)}.")
    if beaten:
        is_all = beaten[1:] and not (ahead or alike)
        rest = "all the others" if is_all else listed(beaten, most=_MOST_NAMED)
        said.append(f"{best} is shown to be better than {rest}.")
    if alike:
        said.append(f"The data cannot tell {best} apart from {listed(alike, 'or', _MOST_NAMED)}.")
    if len(turned) == 1:
        said.append(f"The difference is {estimate_of(turned[0], 'difference')}.")
    return Text(" ".join(said[1:]), lead=said[0])
