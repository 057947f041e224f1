"""What training returns."""

from selfplay.players.agent import Agent
from selfplay.training.trace import TracedUpdate


class TrainedAgent(Agent):
    """An agent fresh from `train`, with what only that run knows."""

    seconds: float
    """Spent on learning alone."""
    trace: list[TracedUpdate]
