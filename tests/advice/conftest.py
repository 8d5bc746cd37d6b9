import pytest


@pytest.fixture(autouse=True)
def one_repeat(monkeypatch):
    """Repeats would double the time of these tests."""
    monkeypatch.setattr("fslib.advice.recommend.MAX_REPEATS", 1)
