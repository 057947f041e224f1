from .api.comparing import compare, predict
from .api.exporting import export, save_tournament
from .api.training import league, train
from .errors import InputError, Interrupted
from .game.board import Board
from .game.rules import Game
from .judging.league_result import LeagueResult
from .judging.tournament import Tournament, tournament
from .judging.verdicts import Evaluation, Explanation, SeatReport, evaluate, explain
from .lab.results import Comparison
from .learning.algorithms import find_algorithm
from .learning.rules import Step
from .players.agent import Agent
from .players.agent_file import load, save
from .players.lookup import find_player
from .players.player import Player
from .training.results import TrainedAgent

__all__ = [
    "Agent",
    "Board",
    "Comparison",
    "Evaluation",
    "Explanation",
    "Game",
    "InputError",
    "Interrupted",
    "LeagueResult",
    "Player",
    "SeatReport",
    "Step",
    "Tournament",
    "TrainedAgent",
    "compare",
    "evaluate",
    "explain",
    "export",
    "find_algorithm",
    "find_player",
    "league",
    "load",
    "predict",
    "save",
    "save_tournament",
    "tournament",
    "train",
]
