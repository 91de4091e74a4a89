"""What a screen has to say about its markers: one note for each kind, however many they are."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from ordinalstats._display import SIGNIFICANCE_LEVEL, counted
from ordinalstats._inputs import RankedMarkers, missing_by_class_pvalue, preview
from ordinalstats._notes import Note
from ordinalstats._typing import Floats, Mask
from ordinalstats.analyses.screening._volumes import Volumes
from ordinalstats.design._api import design_of
from ordinalstats.errors import DegenerateDataWarning, OrdinalStatsWarning
from ordinalstats.estimates._api import adjusted_pvalues

_LEFT_OUT = "Such markers are left out of the adjustment."


@dataclass(eq=False)
class Findings:
    """Notes that name a few markers each, and under each note's code all that it concerns."""

    names: Sequence[Hashable]
    notes: list[Note | None] = field(default_factory=list)
    flagged: dict[str, tuple[Hashable, ...]] = field(default_factory=dict)

    def add(
        self,
        code: str,
        concerned: Mask,
        finding: str,
        category: type[OrdinalStatsWarning] | None = None,
        python: str = "",
    ) -> None:
        """Make a note if it concerns any marker. In the finding, ``{markers}`` names them."""
        names = tuple(self.names[j] for j in np.flatnonzero(concerned).tolist())
        if names:
            markers = f"{counted(len(names), 'marker')}, {preview(names, 5)},"
            self.flagged[code] = names
            self.notes.append(Note(code, finding.format(markers=markers), category, python=python))


def findings_on_data(markers: RankedMarkers, volumes: Volumes) -> Findings:
    """Name the markers whose figures are absent, or need care."""
    found, design = Findings(markers.names), design_of(markers.cases)
    has_value, has_error = ~np.isnan(volumes.value), ~np.isnan(volumes.standard_error)
    found.add(
        "class_emptied",
        ~has_value,
        f"For {{markers}} every case of some class is missing, so there is no VUS. {_LEFT_OUT}",
        DegenerateDataWarning,
    )
    found.add(
        "no_standard_error",
        has_value & ~has_error,
        f"For {{markers}} some class has one {design.unit_name} only, so there is no standard "
        f"error, interval or p-value. {_LEFT_OUT}",
        DegenerateDataWarning,
    )
    found.add(
        "constant_marker",
        has_value & (volumes.n_levels == 1),
        "For {markers} the score is constant, so the VUS is that of chance.",
    )
    found.add(
        "zero_variance",
        (volumes.standard_error == 0) & (volumes.n_levels > 1),
        "For {markers} the standard error is 0, as at a VUS of 0 or 1. It understates the "
        "uncertainty; the intervals and p-values allow for this.",
    )
    if caution := design.caution(markers.cases.order):
        found.notes.append(Note(caution.code, caution.finding, caution.category))
    else:
        found.add(
            "few_units",
            has_error & volumes.is_scarce,
            "For {markers} missing values leave a few clusters or heavy cases in "
            "some class. Standard errors are then rough, and intervals widened for that.",
            DegenerateDataWarning,
        )
    sizes = np.array(list(markers.cases.class_counts.values()), dtype=float)
    found.add(
        "marker_missing_by_class",
        _is_missing_by_class(sizes - volumes.class_counts, sizes),
        "For {markers} missing values depend on the class. If they also depend on the "
        "score, as below a limit of detection, the cases that remain give a biased result.",
    )
    return found


def note_below_chance(found: Findings, concerned: Mask, either: bool) -> None:
    """Name the discoveries that are worse than a useless marker."""
    found.add(
        "below_chance",
        concerned,
        "For {markers} the discovery is of a VUS below chance: the classes differ, but not in "
        "their order and that direction.",
        python="" if either else 'To find falling markers too, pass direction="either".',
    )


def note_too_few_permutations(found: Findings, concerned: Mask) -> None:
    """Name the markers that more permutations might make discoveries."""
    found.add(
        "too_few_permutations",
        concerned,
        "For {markers} the p-value is the least that this many permutations can give, and yet "
        "makes no discovery.",
        python="Raise n_permutations.",
    )


def note_small_class(
    found: Findings, markers: RankedMarkers, volumes: Volumes, n_looks: int
) -> None:
    """Say so if even a perfect marker could not be a discovery on its own."""
    sizes = volumes.effective_sizes[~np.isnan(volumes.standard_error)].min(axis=1)
    # Its interval reaches chance once a share 1 - chance of the smallest class may be unseen.
    least = min(2 * n_looks * special.betainc(sizes.max() + 0.5, 0.5, volumes.chance), 1)
    if least * len(sizes) > SIGNIFICANCE_LEVEL:
        finding = (
            f"The smallest class is so small that even a perfect marker has p = {least:.2g}. "
            f"Among {len(sizes)} markers, one alone cannot be a discovery."
        )
        found.notes.append(Note("small_class", finding, python=_advice_to_permute(markers)))


def _advice_to_permute(markers: RankedMarkers) -> str:
    if markers.cases.is_simple:
        return "For exact p-values, pass n_permutations."
    return ""


def _is_missing_by_class(lost: Floats, sizes: Floats) -> Mask:
    """Test each marker with gaps. Unadjusted, chance alone would name hundreds."""
    tested = lost.any(axis=1) & (lost < sizes).any(axis=1)
    pvalues = adjusted_pvalues(missing_by_class_pvalue(lost[tested], sizes), "fdr_bh")
    marked = np.zeros(len(lost), dtype=bool)
    marked[tested] = pvalues <= SIGNIFICANCE_LEVEL
    return marked
