"""The VUS of normal classes, with its gradient.

Parameters are a (2, K) array: the means, which rise with the classes, and the standard deviations.
Gradients have the same shape.
"""

import numpy as np
from numpy.polynomial import legendre
from scipy import special

from ordinalstats._typing import Floats

_LANDMARKS = np.arange(-12.0, 13.0)
_NODES, _WEIGHTS = legendre.leggauss(12)
# Takes values at the nodes to the integrals from -1 up to each node.
_RUNNING = legendre.legval(
    _NODES, legendre.legint(np.linalg.inv(legendre.legvander(_NODES, len(_NODES) - 1)), lbnd=-1)
)


def normal_density(z: Floats | float) -> Floats:
    """Return the standard normal density."""
    return np.exp(-np.square(z) / 2) / np.sqrt(2 * np.pi)


def volume(parameters: Floats) -> tuple[float, Floats]:
    """Return the VUS and its gradient, which comes from where neighbouring classes meet."""
    z, density, half_widths = _panels(parameters, -np.inf, np.inf)
    below = _chains(density, half_widths)
    above = _chains(density[::-1, ::-1, ::-1], half_widths[::-1])[::-1, ::-1, ::-1]
    weights = half_widths * _WEIGHTS
    meeting = below[:-1] * above[1:] * weights
    gradient = np.zeros_like(parameters)
    for row, factor in zip(gradient, (np.ones_like(z), z), strict=True):
        row[1:] += (meeting * factor[1:]).sum(axis=(1, 2))
        row[:-1] -= (meeting * factor[:-1]).sum(axis=(1, 2))
    return float(np.clip((below[-1] * weights).sum(), 0, 1)), gradient


def volume_bias(parameters: Floats, sizes: Floats, pooled: bool) -> float:
    """Return the bias of the VUS at sample means and deviations, to the order 1/n.

    The VUS is linear in each class's density, and a fitted normal density is too high on average
    by the factor He₂(z)/2n + He₄(z)/4(n - 1). The second term is negligible if pooled.
    """
    z, density, half_widths = _panels(parameters, -np.inf, np.inf)
    above = _chains(density[::-1, ::-1, ::-1], half_widths[::-1])[::-1, ::-1, ::-1]
    reached = np.divide(above, density, out=np.zeros_like(above), where=density > 0)
    mass, n = _chains(density, half_widths) * reached * half_widths * _WEIGHTS, sizes[:, None, None]
    excess = (z**2 - 1) / (2 * n) + (0 if pooled else (z**4 - 6 * z**2 + 3) / (4 * (n - 1)))
    return float((mass * excess).sum())


def partial_volume(parameters: Floats, min_alpha: float, min_gamma: float) -> tuple[float, Floats]:
    """Return the partial VUS of three classes, and its gradient."""
    means, deviations = parameters
    start = means[0] + deviations[0] * special.ndtri(min_alpha)
    stop = means[2] - deviations[2] * special.ndtri(min_gamma)
    if start >= stop:
        return 0.0, np.zeros_like(parameters)
    z, density, half_widths = _panels(parameters, start, stop)
    below, above = special.ndtr(z[0]) - min_alpha, special.ndtr(-z[2]) - min_gamma
    mass = density[1] * half_widths * _WEIGHTS
    # The integrand is 0 at both ends, so their movement adds nothing to the gradient.
    first, last = -density[0] * above, density[2] * below
    shifts = np.array([first, -first - last, last]) * mass
    gradient = np.array([shifts.sum(axis=(1, 2)), (shifts * z).sum(axis=(1, 2))])
    return float(np.clip((mass * below * above).sum(), 0, None)), gradient


def _panels(parameters: Floats, start: float, stop: float) -> tuple[Floats, Floats, Floats]:
    """Lay Gauss nodes on panels no wider than the deviation of any class that reaches them."""
    means, deviations = parameters[:, :, None]
    edges = np.unique(np.clip(means + deviations * _LANDMARKS, start, stop))
    half_widths = np.diff(edges)[:, None] / 2
    offsets = (edges[:-1] - means)[..., None] + half_widths * (1 + _NODES)
    z = offsets / deviations[..., None]
    return z, normal_density(z) / deviations[..., None], half_widths


def _chains(density: Floats, half_widths: Floats) -> Floats:
    """Return each class's density times the chance that the earlier ones lie in order below."""
    chains = density.copy()
    for k in range(1, len(chains)):
        mass = chains[k - 1] * half_widths
        earlier_panels = np.append(0, (mass @ _WEIGHTS).cumsum()[:-1])
        chains[k] *= earlier_panels[:, None] + mass @ _RUNNING
    return chains
