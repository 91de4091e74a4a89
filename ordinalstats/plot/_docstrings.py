"""The parts of docstrings that several plots share."""

from ordinalstats._docstrings import shared_docs as common

shared_docs = common.extended(
    ax="""
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default a new figure is made.
        """,
    axes="""
        matplotlib.axes.Axes
            The axes that were drawn on. Save the plot with ``ax.figure.savefig``.
        """,
    font_warning="""
        FontWarning
            If a name has characters for which no font is found.
        """,
    three_class_roc="""
        roc : ROCSurface
            A surface of three classes, as from `roc_surface`. `ROCSurface.subset` chooses three
            classes among more.
        """,
    surface_formula=r"""
        Let :math:`F_k` be the distribution function of the score in class :math:`k`, with larger
        scores pointing to higher classes. If the true class fraction is :math:`\alpha` in the
        first class and :math:`\gamma` in the last, then that of the middle class is

        .. math::

            h(\alpha, \gamma) = \max\bigl\{0,\;
            F_2\bigl(F_3^{-1}(1 - \gamma)\bigr) - F_2\bigl(F_1^{-1}(\alpha)\bigr)\bigr\}.

        This is the surface's formula for continuous scores (:claim:`CRV-P4`). For a sample, or a
        score with ties, each :math:`F_k` rises linearly across a tied value, as if the cases with
        that value were split at random. Where an inverse is not unique, it is the one that leaves
        the middle class the most cases. The volume under the surface is the VUS.
        """,
    along="""
        along : str
            The variable for the horizontal axis, which the model must use. It spans its observed
            range. A categorical variable, or one with at most 8 distinct values, is drawn as
            points with bars.
        at : mapping, optional
            The values at which to hold the other variables. By default each is held at its median,
            or at its most common level. The title lists them.
        """,
    extrapolation_warning="""
        ExtrapolationWarning
            If another covariate is held at a value outside the range that all classes cover.
        """,
)
