"""What this subpackage offers the other ones."""

from ordinalstats.questions.accuracy._accuracy import Accuracy, KappaWeights, accuracy_at
from ordinalstats.questions.accuracy._measures import TWO_CLASS_MEASURES
from ordinalstats.questions.accuracy._rows import shared_docs as accuracy_docs
from ordinalstats.questions.cutpoints._bootstrap import CutpointBootstrap
from ordinalstats.questions.cutpoints._cutpoints import Cutpoints, choose_cutpoints
from ordinalstats.questions.cutpoints._resampling import RepeatedSearch
from ordinalstats.questions.cutpoints._search import Criterion, CutSearch, youden_losses
from ordinalstats.questions.grey_zone._result import GreyZone
from ordinalstats.questions.grey_zone._zone import grey_zone_of
from ordinalstats.questions.measures._estimate import PLACEMENT_ROUNDING, RankEstimate
from ordinalstats.questions.measures._mean_auc import BoundaryAUC, MeanAUC, PredictiveAbility
from ordinalstats.questions.measures._measure import Measure, Volume
from ordinalstats.questions.measures._partial import PartialArea, PartialVolume
from ordinalstats.questions.measures._standardized import Standardized
from ordinalstats.questions.measures._unbiased import unbiased_variance
