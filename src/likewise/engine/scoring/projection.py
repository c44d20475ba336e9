"""Both sides' embeddings on their first principal components."""

import numpy as np

from likewise.arrays import Floats
from likewise.schema.charts import MAX_CHARTED_ROWS, Projection

COMPONENTS = 4
# Identical rows still vary by float32 rounding error, which stays below this.
MIN_VARIANCE = 1e-5


def project(reference: Floats, synthetic: Floats) -> Projection:
    from likewise.engine.scoring.libraries import PCA

    pooled = np.vstack([reference, synthetic])
    # PCA would sum the mean in float32, which loses digits over a large sample.
    pooled -= pooled.mean(axis=0, dtype=np.float64)
    # This solver is exact, where the default may be randomised. Identical rows make its variance shares 0 / 0.
    with np.errstate(invalid="ignore"):
        pca = PCA(COMPONENTS, svd_solver="covariance_eigh").fit(pooled)
    varies = pca.explained_variance_[0] > MIN_VARIANCE
    real, ours = (pca.transform(side[:MAX_CHARTED_ROWS]) for side in np.split(pooled, [len(reference)]))
    return Projection(
        variance_shares=_rounded(pca.explained_variance_ratio_ if varies else np.zeros(COMPONENTS)).tolist(),
        reference=_rounded(real).tolist(),
        synthetic=_rounded(ours).tolist(),
    )


def _rounded(values: Floats) -> Floats:
    # A rounded float32 would still print with 17 digits.
    return values.astype(np.float64).round(4)
