"""The parts of docstrings that the region for a surface and the bands for curves share."""

from ordinalstats._docstrings import shared_docs as common

shared_docs = common.extended(
    margin_options="""
        method : {"bootstrap", "standard", "smoothed", "finite-sample"}, default "bootstrap"
            How the margins are found: by resampling the cases, with or without our allowance for
            small samples; by resampling from kernel density estimates; or from an inequality that
            guarantees the level. The last two refuse ``sample_weight``, ``cluster`` and ``strata``.
        n_resamples : int, default 999
            The number of resamples. It must be at least 19, and more for a level above 0.95.
            "finite-sample" draws none.
        """,
    margin_fields="""
        surface : ROCSurface
            The sample's ROC surface, which also records the direction.
        confidence_level : float
            The simultaneous confidence level.
        method : str
            How the margins were found: "bootstrap", "standard", "smoothed" or "finite-sample".
        n_resamples : int or None
            The number of resamples, or None for "finite-sample".
        """,
    margin_warnings="""
        DegenerateDataWarning
            If resamples understate the uncertainty: all scores are equal, the classes are perfectly
            separated, a class has one case or few clusters, or a few cases carry most of its
            weight. "finite-sample" does not give this warning.
        """,
    margin_formulas=r"""
        Let the confidence level be :math:`1 - \delta`, and let class :math:`k` of :math:`K` have
        :math:`n_k` cases. With weights or clusters, :math:`n_k` is Kish's effective number of cases
        or clusters. For each of :math:`B` resamples, find the least :math:`t` at which the margins
        :math:`t / \sqrt{n_k}`, laid about the estimate that it was drawn from, enclose its own. Let
        :math:`q` be the value of rank :math:`\lceil (1 - \delta)(B + 1) \rceil` among these. The
        "standard" margins are :math:`e_k = q / \sqrt{n_k}`. "bootstrap" and "smoothed" take

        .. math::

            \varepsilon_k = \max\left\{
            e_k \sqrt{\frac{n_k}{n_k - 1}} + \frac{\sqrt{(1 - N_k e_k^2)_+}}{2 N_k},\; u_k \right\},

        cut off at 1, with :math:`n_k - 1` taken as at least 1. :math:`N_k` is Kish's number of
        cases, even with clusters, and its term adds at most half a case, when the classes seldom
        overlap. :math:`u_k` is the proportion of a class that the sample may have missed, as in the
        :doc:`default interval </studies/default-interval>` of the mean pairwise AUC at the level
        :math:`1 - \delta / K`. These margins are ours, and their level is measured by simulation:
        see :doc:`/evidence/regions`.

        "smoothed" resamples from Gaussian kernel estimates on the normal scores of the ranks.
        "standard" margins that would be 0 give way to the default, with a note. Beyond 1024
        distinct scores per class, resampling works on about 512 cells per class, and widens the
        margins for the detail that is lost. Its cost then stops growing with the number of rows,
        unless they have weights or clusters.

        The "finite-sample" margins come from the Dvoretzky-Kiefer-Wolfowitz inequality with
        Massart's constant. They hold for any distributions and class sizes:

        .. math::

            \varepsilon_k = \sqrt{\frac{1}{2 n_k} \log \frac{2}{1 - (1 - \delta)^{1 / K}}}.
        """,
    outer_fractions="""
        alpha : float or array_like
            The true class fraction of the first class, from 0 to 1.
        gamma : float or array_like
            The true class fraction of the last class, from 0 to 1. It broadcasts with ``alpha``.
        """,
    point_on_curve="""
        pair : tuple
            The lower and the higher class of the curve. It must be one of ``pairs``.
        false_positive_rate : float or array_like
            One minus the specificity, from 0 to 1.
        """,
    other_surface="""
        surface : ROCSurface
            The surface of a sample, a classifier or a model, with the same number of classes. They
            are matched by position.
        """,
    other_surface_error="""
        InputError
            If ``surface`` is not a `ROCSurface`, has another number of classes, or has the same
            classes in another order.
        """,
)
