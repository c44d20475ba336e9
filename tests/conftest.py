import os

import pytest
from hypothesis import settings

from benchmarks.cluster import running_cluster
from tests.public_data import needs_public_data

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

PROVIDER = ("OIDC_ISSUER", "OIDC_CLIENT_ID", "OIDC_CLIENT_SECRET", "OIDC_GROUPS_CLAIM", "OIDC_SCOPES")
# Whatever service this machine's user has set up, the tests must not touch it.
for name in ("URL", "TOKEN", "DATABASE_URL", "BROKER_URL", "DATA_DIR", "MODEL", "PUBLIC_URL", *PROVIDER):
    os.environ.pop(f"LIKEWISE_{name}", None)

# Only the GPU's own tests use one, so the rest give the same results on every machine.
os.environ["CUDA_VISIBLE_DEVICES"] = ""

# Nearly every test in these starts servers or runs the model, so --quick does not even import them.
SLOW_PATHS = {"embedding", "golden", "local", "service", "web", "test_evaluate.py", "test_examples.py"}
# They go first, so that neither of two processes ends long after the other.
LONGEST_FILES = {"test_faults.py", "test_docs.py", "test_serve.py", "test_browser.py"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the slow tests, and all that start a server")


def pytest_ignore_collect(collection_path, config):
    return (config.getoption("--quick") and collection_path.name in SLOW_PATHS) or None


def pytest_collection_modifyitems(config, items):
    items.sort(key=lambda item: item.path.name not in LONGEST_FILES)
    if config.getoption("--quick"):
        config.hook.pytest_deselected(items=[item for item in items if is_slow(item)])
        items[:] = [item for item in items if not is_slow(item)]


def is_slow(item):
    is_marked = item.get_closest_marker("slow") or needs_public_data.mark in item.iter_markers()
    return is_marked or "cluster" in item.fixturenames


@pytest.fixture(scope="session")
def encoder():
    from likewise.engine.evaluate import kept_encoder
    from likewise.settings import load_settings

    return kept_encoder(load_settings())


@pytest.fixture
def remembered_vectors(monkeypatch, _vectors):
    """The real model, but a text is embedded once for all the tests that ask for this."""
    from likewise.engine.embedding import embed

    def embed_once(texts, encoder, _cache=None, on_progress=lambda _: None):
        return embed(texts, encoder, _vectors, on_progress)

    for module in ("pipeline", "cleaning"):
        monkeypatch.setattr(f"likewise.engine.{module}.embed", embed_once)


@pytest.fixture(scope="session")
def _vectors():
    from likewise.engine.embedding import MemoryCache

    return MemoryCache()


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """The whole service with one worker. Tests share it, and keep apart by being different teams."""
    with running_cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running
