"""Groups of rows that are linked, directly or through others."""

import numpy as np

from likewise.arrays import Integers


def components(links: Integers) -> Integers:
    """Each row's connected component, numbered from 0, where row `i` is linked to row `links[i]`."""
    # Not through `scoring.libraries`, because `clean` needs this and none of the slower imports there.
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    rows = len(links)
    graph = csr_array((np.ones(rows), links, np.arange(rows + 1)), shape=(rows, rows))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)
