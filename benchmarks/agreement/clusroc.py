"""ClusROC's recorded values beside ours, with each step from one to the other.

Name the folder that has reference.json, MouseNeurons.csv and EnergyEthiopia.csv.
"""

import json
import warnings

import numpy as np
import pandas as pd
from scipy import special

from benchmarks import _publish
from ordinalstats import covariates
from ordinalstats.errors import OrdinalStatsWarning
from ordinalstats.models import Gaussian

STUDIES = {"MouseNeurons": (442, 443, 444), "EnergyEthiopia": (445, 447, 446)}


class Recorded:
    """One study's records of the peer's mixed model, its VUS and its cut-points."""

    def __init__(self, folder, name):
        records = json.loads((folder / "reference.json").read_text(encoding="utf-8"))
        by_id = {record["id"]: record for record in records}
        self.model, self.volumes, self.cuts = (by_id[i] for i in STUDIES[name])
        self.data = pd.read_csv(folder / f"{name}.csv")
        model, estimates = self.model, self.model["value"]["estimate"]
        ((self.covariate, self.at),) = self.volumes["parameters"]["at"].items()
        self.sign = 1 if model["direction"] == "increasing" else -1
        self.power = estimates.get("lambda")
        self.coefficients = np.reshape(list(estimates.values())[:6], (3, 2))
        self.shared = estimates["sigma_c"] ** 2
        self.own = np.array([estimates[f"sigma_{k}"] for k in (1, 2, 3)]) ** 2
        self.codes = self.data[model["label_column"]].astype(str).map(model["class_order"].index)
        self.cluster = self.data[model["parameters"]["cluster_column"]]

    def ours(self):
        return covariates.fit(
            self.codes,
            self.data[self.model["marker"]],
            self.data[self.covariate],
            direction=self.model["direction"],
            cluster=self.cluster,
            method="normal",
            box_cox=self.power is not None,
        )

    def between_clusters(self):
        """Return the VUS of the peer's own model, for cases of different clusters."""
        models = [Gaussian(self.coefficients @ [1, z], self.own + self.shared) for z in self.at]
        return [model.surface([1]).vus for model in models]

    def weighted_coefficients(self):
        """Fit our mean model by generalised least squares, at the peer's variances and power."""
        marker = self.data[self.model["marker"]].to_numpy()
        y = self.sign * marker if self.power is None else special.boxcox(marker, self.power)
        codes, z = self.codes.to_numpy(int), self.data[self.covariate].to_numpy()
        terms = (np.eye(3)[codes][:, :, None] * np.c_[np.ones(len(z)), z][:, None]).reshape(-1, 6)
        information, score = 0, 0
        for rows in self.data.groupby(self.cluster).indices.values():
            scaled = np.linalg.solve(np.diag(self.own[codes[rows]]) + self.shared, terms[rows]).T
            information, score = information + scaled @ terms[rows], score + scaled @ y[rows]
        return np.linalg.solve(information, score).reshape(3, 2)


def rows_of(name, study):
    ours, between = study.ours(), study.between_clusters()
    volumes, cuts = ours.at(study.at), ours.cutpoints_at(study.at).to_numpy()
    theirs = study.sign * np.transpose([study.cuts["value"][cut] for cut in ("cut1", "cut2")])
    gap = np.abs(study.weighted_coefficients() - study.coefficients).max()
    print(f"{name}: generalised least squares gives the peer's coefficients to {gap:.0e}")
    for j, z in enumerate(study.at):
        found = volumes.iloc[j]
        yield [
            f"{name}, {study.covariate} = {z}",
            f"{study.volumes['value']['vus'][j]:.3f}",
            f"{between[j]:.3f}",
            f"{found.estimate:.3f}",
            f"{found.low:.2f}",
            f"{found.high:.2f}",
            *(f"{cut:.4g}" for cut in (*theirs[j], *cuts[j])),
        ]


if __name__ == "__main__" and (folder := _publish.data_folder()):
    warnings.simplefilter("ignore", OrdinalStatsWarning)
    header = ["Study", "Its VUS", "Its VUS, no cluster shared", "Our VUS", "Low", "High"]
    header += ["Its first cut", "Its second cut", "Our first cut", "Our second cut"]
    rows = [row for name in STUDIES for row in rows_of(name, Recorded(folder, name))]
    _publish.settings("covariate-records", header, rows)
