from .api.comparing import compare, predict
from .api.exporting import export, save_tournament
from .api.tournament import tournament
from .api.training import league, train
from .cli.terminal_game import play
from .diagnosis.diagnose import Diagnosis, diagnose
from .engine.board import Board, boards
from .engine.k_in_a_row import Game
from .errors import InputError, Interrupted
from .judging.explaining import Explanation, explain
from .judging.learning_curve import LearningCurve
from .judging.tournament import LeagueResult, Tournament
from .judging.verdicts import Evaluation, SeatReport, evaluate
from .lab.comparison import Comparison
from .learning.algorithms import find_algorithm
from .learning.exploration import Choice
from .learning.targets import Step, own_tables
from .players.agent import Agent
from .players.agent_file import load
from .players.lookup import find_player
from .players.player import Player
from .tables.containers import read_data
from .training.run_league import save
from .training.world import WorldAgent

__all__ = [
    "Agent",
    "Board",
    "Choice",
    "Comparison",
    "Diagnosis",
    "Evaluation",
    "Explanation",
    "Game",
    "InputError",
    "Interrupted",
    "LeagueResult",
    "LearningCurve",
    "Player",
    "SeatReport",
    "Step",
    "Tournament",
    "WorldAgent",
    "boards",
    "compare",
    "diagnose",
    "evaluate",
    "explain",
    "export",
    "find_algorithm",
    "find_player",
    "league",
    "load",
    "own_tables",
    "play",
    "predict",
    "read_data",
    "save",
    "save_tournament",
    "tournament",
    "train",
]
