"""Membership inference: telling reference rows from holdout rows by how near the synthetic text comes to them."""

import numpy as np

from likewise.arrays import Floats
from likewise.engine.findings.privacy.margins import nearest_cosines
from likewise.engine.findings.privacy.prose import Prose
from likewise.schema.findings import Membership

Z_95 = 1.96


def nearness(prose: Prose, vectors: Floats, synthetic: Floats) -> Floats:
    """For each row, the highest cosine between any of its texts and a synthetic one."""
    cosines = nearest_cosines(vectors, synthetic)[1][:, 0].round(5)
    return np.maximum.reduceat(cosines[prose.text_of_cell], prose.cells.row_edges[:-1])


def infer_membership(members: Floats, others: Floats) -> Membership:
    """The AUC, with DeLong's interval."""
    beaten, beating = _placements(members, others), _placements(others, members)
    auc = float(beaten.mean())
    error = Z_95 * np.sqrt(beaten.var() / max(len(members) - 1, 1) + beating.var() / max(len(others) - 1, 1))
    low, high = np.clip([auc - error, auc + error], 0, 1).round(4).tolist()
    return Membership(auc=round(auc, 4), interval=(low, high), reference_rows=len(members), holdout_rows=len(others))


def _placements(values: Floats, among: Floats) -> Floats:
    """The share of `among` that lies below each value, with ties as half."""
    ordered = np.sort(among)
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / (2 * len(among))
