"""What the engine takes from scikit-learn and `scipy.stats`.

They take over a second to import, so import this module inside the function that needs it, and let `warm_up` start on
it early. While one thread imports this module another waits for it, so the two never enter scikit-learn at once.
"""

from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_matrix
from scipy.special import betainc
from scipy.stats import chi2_contingency, false_discovery_control, fisher_exact, hypergeom, rankdata
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

__all__ = [
    "PCA",
    "KMeans",
    "Ridge",
    "TfidfTransformer",
    "betainc",
    "chi2_contingency",
    "cho_factor",
    "cho_solve",
    "csr_matrix",
    "false_discovery_control",
    "fisher_exact",
    "hypergeom",
    "rankdata",
    "roc_auc_score",
]
