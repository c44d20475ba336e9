import pytest

from likewise.settings import load_settings


@pytest.fixture
def settings(tmp_path, monkeypatch):
    """With a new data folder, which commands and clients that the test starts will use too."""
    monkeypatch.setenv("LIKEWISE_DATA_DIR", str(tmp_path / "data"))
    return load_settings()
