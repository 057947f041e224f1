"""The public names of `selfplay`."""

from grid.common.errors import InputError
from selfplay.arena.evaluation import Evaluation, Explanation, SeatReport, evaluate, explain
from selfplay.arena.export import export, save_tournament
from selfplay.arena.lookup import find_player
from selfplay.arena.tournament import Tournament, tournament
from selfplay.arena.training import LeagueResult, TrainedAgent, league, train
from selfplay.game.board import Board
from selfplay.game.rules import Game
from selfplay.lab.compare import compare, predict
from selfplay.lab.results import Comparison
from selfplay.learning.algorithms import find_algorithm
from selfplay.learning.rules import Step
from selfplay.parallel import Interrupted
from selfplay.players.agent import Agent
from selfplay.players.player import Player
from selfplay.storage.agent_file import load, save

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
