"""Both sides' embeddings on their first principal components."""

import numpy as np

from likewise.arrays import Floats
from likewise.schema.charts import MAX_CHARTED_ROWS, Projection

COMPONENTS = 4


def project(reference: Floats, synthetic: Floats) -> Projection:
    rows = len(reference) + len(synthetic)
    mean = (reference.sum(axis=0, dtype=np.float64) + synthetic.sum(axis=0, dtype=np.float64)) / rows
    covariance = (reference.T @ reference + synthetic.T @ synthetic) / rows - np.outer(mean, mean)
    variances, axes = np.linalg.eigh(covariance)
    variances, axes = np.maximum(variances[::-1], 0), axes[:, ::-1][:, :COMPONENTS]
    # An axis's sign is arbitrary; fixing it keeps the picture the same on every machine.
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), range(COMPONENTS)])
    # Identical rows leave only rounding error, which has no share worth reporting.
    total = variances.sum() if variances[0] > 1e-5 else np.inf
    return Projection(
        variance_shares=np.round(variances[:COMPONENTS] / total, 4).tolist(),
        reference=np.round((reference[:MAX_CHARTED_ROWS] - mean) @ axes, 4).tolist(),
        synthetic=np.round((synthetic[:MAX_CHARTED_ROWS] - mean) @ axes, 4).tolist(),
    )
