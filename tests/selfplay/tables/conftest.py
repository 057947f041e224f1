import pytest

from tests.learners import learn


@pytest.fixture(scope="session")
def learned():
    """By seat, `{(board, cell): value}` from a plain learner."""
    x, o = learn("X", episodes=1200), learn("O", episodes=1200)
    return {"x": x, "o": o, "both": x | o}
