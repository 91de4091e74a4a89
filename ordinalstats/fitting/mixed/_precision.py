"""The precision matrix of the random effects given the data, H = I + M' W M, factorised.

Row i of M has a loading at its group in each grouping column, and a slope counts as a further
column with the same groups. The column with the most groups
gives a diagonal block. Eliminating it leaves a smaller matrix that falls apart into one dense block
for each set of linked groups: tiny blocks if the columns are nested, and one if they are crossed.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ordinalstats._typing import Array, Floats, Indices
from ordinalstats.errors import InputError

MAX_LINKED_CELLS = 5000**2
_CELLS_IN_A_BATCH = 2**20


class Grouping:
    """Which effects each row has. Those of the column with the most groups are numbered first."""

    def __init__(self, groups: Sequence[Indices]) -> None:
        sizes = [int(codes.max()) + 1 for codes in groups]
        self.main = int(np.argmax(sizes))
        self.others = [a for a in range(len(groups)) if a != self.main]
        self.n_main, self.n_effects = sizes[self.main], sum(sizes)
        starts = {a: self.n_main + sum(sizes[b] for b in self.others if b < a) for a in self.others}
        self.slices = [slice(starts.get(a, 0), starts.get(a, 0) + n) for a, n in enumerate(sizes)]
        self.effects = np.array([g + s.start for g, s in zip(groups, self.slices, strict=True)])
        if self.others:
            self._link_others()

    def total(self, values: Floats) -> Array:
        """Add up, for each effect, a value given by grouping column and row."""
        return np.bincount(self.effects.ravel(), values.ravel(), self.n_effects)

    def _link_others(self) -> None:
        self.n_rest = self.n_effects - self.n_main
        self.rest = self.effects[self.others] - self.n_main
        keys, pairs = np.unique(
            self.effects[self.main] * self.n_rest + self.rest, return_inverse=True
        )
        self.pairs = pairs.reshape(
            self.rest.shape
        )  # Of a main effect and another that share a row.
        self.pair_main, self.pair_rest = np.divmod(keys, self.n_rest)
        self.pair_starts = np.searchsorted(self.pair_main, np.arange(self.n_main + 1))
        links = np.ones(len(keys)), (self.pair_main, self.n_main + self.pair_rest)
        graph = sparse.coo_array(links, shape=(self.n_effects,) * 2)
        labels = connected_components(graph, directed=False)[1][self.n_main :]
        by_label, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
        self.width = int(sizes.max())
        if self.width * self.n_rest > MAX_LINKED_CELLS:
            raise InputError(
                f"Beside the largest, the grouping columns have {self.n_rest} groups, of which "
                f"{self.width} are linked through shared rows. The limit on the product is 5000²."
            )
        self.blocks = [by_label[sizes[labels[by_label]] == n].reshape(-1, n) for n in set(sizes)]
        self.place = np.empty(self.n_rest, np.intp)  # Within its block.
        for block in self.blocks:
            self.place[block] = np.arange(block.shape[1])


class Precision:
    """H at given loadings, of shape (columns, rows), and weights W.

    It raises `numpy.linalg.LinAlgError` if H is not positive definite.
    """

    def __init__(self, grouping: Grouping, loadings: Floats, weights: Floats) -> None:
        self._grouping, self._loadings, main = grouping, loadings, grouping.main
        weighted = weights * loadings
        self._diagonal = 1 + np.bincount(grouping.effects[main], weighted[main] * loadings[main])
        if not (self._diagonal > 0).all():
            raise np.linalg.LinAlgError
        self.log_determinant = float(np.log(self._diagonal).sum())
        if grouping.others:
            self._eliminate_main(weighted)

    def solve(self, vectors: Floats) -> Floats:
        """Return H's inverse times a vector, or a matrix with a row for each effect."""
        main, rest = np.split(vectors, [self._grouping.n_main])
        first = (main.T / self._diagonal).T
        if not len(rest):
            return first
        rest, second = rest - self._ratios.T @ main, np.empty(rest.shape)
        for block in self._grouping.blocks:
            inverse = self._inverse[block, : block.shape[1]]
            second[block] = np.einsum("bij,bj...->bi...", inverse, rest[block])
        return np.concatenate([first - self._ratios @ second, second])

    def selected_inverse(self, loadings: Floats) -> tuple[Floats, Floats]:
        """Return the diagonal of H's inverse, and that inverse times any M' at M's entries."""
        g = self._grouping
        own, products = 1 / self._diagonal, np.zeros(loadings.shape)
        if g.others:
            shared = self._inverse_at_pairs()
            own -= np.bincount(g.pair_main, self._ratios.data * shared)
            products[g.main] = (shared[g.pairs] * loadings[g.others]).sum(axis=0)
            among = self._inverse[g.rest[:, None], g.place[g.rest]] * loadings[g.others]
            products[g.others] = shared[g.pairs] * loadings[g.main] + among.sum(axis=1)
            own = np.r_[own, self._inverse[np.arange(g.n_rest), g.place]]
        products[g.main] += own[g.effects[g.main]] * loadings[g.main]
        return own, products

    def _eliminate_main(self, weighted: Floats) -> None:
        """Invert the Schur complement. Each row of it is kept by the places within its block."""
        g, loadings = self._grouping, self._loadings[self._grouping.others]
        shared = np.bincount(g.pairs.ravel(), (weighted[g.main] * loadings).ravel())
        ratios = shared / self._diagonal[g.pair_main]
        self._ratios = sparse.csr_array((ratios, g.pair_rest, g.pair_starts), (g.n_main, g.n_rest))
        by_place = shared, g.place[g.pair_rest], g.pair_starts
        explained = self._ratios.T @ sparse.csr_array(by_place, (g.n_main, g.width))
        cells = g.rest[:, None] * g.width + g.place[g.rest]
        products = weighted[g.others][:, None] * loadings
        own = np.bincount(cells.ravel(), products.ravel(), g.n_rest * g.width)
        self._inverse = own.reshape(g.n_rest, g.width) - explained.toarray()
        for block in g.blocks:
            size = block.shape[1]
            matrices = self._inverse[block, :size] + np.eye(size)
            roots = np.linalg.cholesky(matrices).diagonal(axis1=1, axis2=2)
            self.log_determinant += 2 * float(np.log(roots).sum())
            self._inverse[block, :size] = np.linalg.inv(matrices)

    def _inverse_at_pairs(self) -> Floats:
        g, found = self._grouping, []
        batch = max(_CELLS_IN_A_BATCH // g.width, 1)
        for start in range(0, g.n_main, batch):
            pairs = slice(g.pair_starts[start], g.pair_starts[min(start + batch, g.n_main)])
            rows = self._ratios[start : start + batch] @ self._inverse
            found.append(-rows[g.pair_main[pairs] - start, g.place[g.pair_rest[pairs]]])
        return np.concatenate(found)
