"""Input checks: the one place that decides class order, direction and missing values."""

from ordinalstats._inputs.column import (
    Column,
    as_column,
    column_names,
    declares_levels,
    named_columns,
    require_aligned,
)
from ordinalstats._inputs.confusion import as_confusion_matrix
from ordinalstats._inputs.costs import as_costs, as_prevalences
from ordinalstats._inputs.data import DESIGN_COLUMNS, is_name, looked_up, takes_data
from ordinalstats._inputs.labels import (
    MAX_CLASSES,
    check_order,
    class_position,
    class_positions,
    encode_labels,
    factorize,
    sorted_levels,
)
from ordinalstats._inputs.markers import Directions, as_marker_samples, marker_directions
from ordinalstats._inputs.matrix import RankedMarkers, as_ranked_markers
from ordinalstats._inputs.missing import missing_by_class_pvalue
from ordinalstats._inputs.options import (
    as_coordinates,
    as_finite,
    as_floats,
    as_priors,
    as_rate,
    as_rate_pair,
    as_rates,
    check_choice,
    check_integer,
    check_n_jobs,
    check_proportion,
    mention,
    plain,
    preview,
)
from ordinalstats._inputs.probabilities import Predictions, as_predictions
from ordinalstats._inputs.readings import Readings, as_readings
from ordinalstats._inputs.replicates import Replicates, ReplicateWeights
from ordinalstats._inputs.sample import (
    INPUT_NOTES,
    Cases,
    Sample,
    as_cases,
    as_sample,
    as_samples,
    complete_rows,
)
from ordinalstats._inputs.scores import ScoreScale, encode_scores
from ordinalstats._inputs.seeds import as_generator, as_random_state
from ordinalstats._inputs.skip_codes import on_scale, other_numbers, weightless_labels_note
from ordinalstats._inputs.strata import Strata
from ordinalstats._inputs.weights import as_counts, as_row_weights, as_sampling_weights, rescaled
