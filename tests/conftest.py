import pytest
from hypothesis import settings

pytest_plugins = []

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def encoder():
    from likewise.embedding import load_encoder
    from likewise.settings import load_settings

    return load_encoder(load_settings())
