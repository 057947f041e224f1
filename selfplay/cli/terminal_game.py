"""`play`: a person against a player, in the terminal."""

import inspect
import sys
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import reduce
from itertools import accumulate
from threading import Thread
from typing import Unpack

import numpy as np

from grid._support.errors import InputError, require_choice, require_seed
from grid._support.terminal import command_line
from selfplay.engine.board import Board
from selfplay.engine.game import SEAT_NAMES, Move, O, Rules, X
from selfplay.engine.k_in_a_row import TIC_TAC_TOE
from selfplay.engine.lookup import GameLike, find_game
from selfplay.engine.passes import sign
from selfplay.judging.explaining import losing_ply, true_values
from selfplay.judging.verdicts import RESULT_NAMES
from selfplay.parallel import PATIENCE
from selfplay.patterns.search import analyse, search_budget
from selfplay.players.built_in import BuiltInPlayer
from selfplay.players.lookup import (
    Kind,
    PlayerLike,
    opened_players,
    parse_player,
    refuse_idle_options,
)
from selfplay.players.player import Player
from selfplay.players.search_player import SearchPlayer, tables_to_search_with
from selfplay.show.boards import (
    aim_of,
    how_to_move,
    list_moves,
    show_position,
    show_values,
)
from selfplay.show.screen import say, say_verbatim
from selfplay.tables.options import PlayerOptions, ReadingKeywords


def play(
    player: PlayerLike | None = None,
    *,
    seat: str | None = None,
    difficulty: str = "hard",
    game: GameLike | None = None,
    misere: bool = False,
    seed: int | None = None,
    **options: Unpack[ReadingKeywords],
) -> None:
    """Play against `player`, typing your moves. Without one, an agent is trained on the spot."""
    require_choice("the difficulty", difficulty, SLIP_CHANCES)
    require_choice("your seat", (seat or "x").lower(), SEAT_NAMES)
    require_seed(seed or 0)
    reading = PlayerOptions(**options)
    candidates = [] if player is None else [parse_player(player)]
    if seat and any(each.kind is Kind.TABLE for each in candidates):
        reading = replace(reading, seat={"x": "o", "o": "x"}[seat.lower()])
    refuse_idle_options(reading, candidates)
    session = None
    with suppress(EOFError, KeyboardInterrupt), ExitStack() as stack:
        if player is None:
            opponent = _train_opponent(
                find_game(game or TIC_TAC_TOE, misere, bool(reading.gravity)), seed
            )
        else:
            (opponent,) = stack.enter_context(opened_players([player], game, misere, reading, seed))
        human = SEAT_NAMES.index(seat.lower()) if seat else X if O in opponent.seats else O
        if 1 - human not in opponent.seats:
            raise InputError(
                f"{opponent.name} plays only {'XO'[human]}, so take the other seat with --as"
            )
        session = Session(opponent, human, difficulty, np.random.default_rng(seed))
        session.run()
    say(f"\nBye. {session.score() if session and session.results else ''}".rstrip())


def _train_opponent(game: Rules, seed: int | None) -> Player:
    from selfplay.api.training import train

    say("Training an agent for you...")
    agent: Player = train(
        game=game, seed=seed, progress=True, preset=None if game.enumerable else "quick"
    )
    if not game.enumerable:
        training = command_line("train", "--game", game.shortest_text, "--preset", "strong")
        say_verbatim(f"For a stronger one, in some minutes:\n  {training}")
    return agent


SLIP_CHANCES = {"easy": 0.5, "medium": 0.2, "hard": 0.0, "expert": 0.0}
COMMANDS = "hint, undo, values, easy, medium, hard, expert, quit"


class Session:
    """Games against one opponent, with a running score."""

    def __init__(
        self, opponent: Player, human: int, difficulty: str, random: np.random.Generator
    ) -> None:
        self.opponent, self.human = opponent, human
        self._set_difficulty(difficulty)
        self._help = f"Type {how_to_move(opponent.game)}, or: {COMMANDS}."
        self.random = random
        self.results: Counter[int] = Counter()
        self.played: list[Move] = []
        # The solver warms up while the person thinks, so that hints come at once.
        self._solver = Thread(target=self._warm_up, daemon=True)

    def _warm_up(self) -> None:
        board = Board(self.opponent.game)
        if board.game.enumerable:
            true_values(board)
        else:
            analyse(tables_to_search_with(self.opponent), board, 100)

    def _set_difficulty(self, level: str) -> None:
        searches = level == "expert" and not isinstance(self.opponent, SearchPlayer)
        self._mover = SearchPlayer(self.opponent) if searches else self.opponent
        self.difficulty = level

    def run(self) -> None:
        game = self.opponent.game
        say(f"{aim_of(game)}. {self._help}")
        while True:
            if not self.played:
                say(
                    f"\nYou are {'XO'[self.human]} against {self.opponent.name} "
                    f"({self.difficulty})."
                )
            result = self._play_game()
            if self._ask_for_rematch():
                self.played = []
            else:
                self.results[result] -= 1
                self._undo()

    def score(self) -> str:
        won, drawn, lost = (self.results[result] for result in (1, 0, -1))
        return f"Score: you {won}, {self.opponent.name} {lost}, drawn {drawn}."

    def board(self, plies: int | None = None) -> Board:
        return reduce(Board.play, self.played[:plies], Board(self.opponent.game))

    def _plies_of(self, seat: int) -> list[int]:
        boards = list(accumulate(self.played, Board.play, initial=Board(self.opponent.game)))
        return [ply for ply, board in enumerate(boards[:-1]) if board.seat == seat]

    def _play_game(self) -> int:
        waited = 0
        while not (board := self.board()).finished:
            waited = 0 if board.seat == self.human else waited + 1
            if waited > board.game.longest:
                say(f"{self.opponent.name} keeps the move for ever.")
                break
            if board.seat == self.human:
                show_position(board, self.played[-1:])
                self._human_turn(board)
            else:
                self._opponent_turn(board)
        show_position(board, self.played[-1:])
        result = sign(self.human) * board.outcome
        self.results[result] += 1
        say({1: "You win!", 0: "A draw.", -1: f"{self.opponent.name} wins."}[result], "bold")
        if result and board.game.enumerable:
            say(self._remark(self.human if result < 0 else 1 - self.human))
        say(self.score())
        return result

    def _opponent_turn(self, board: Board) -> None:
        if self.random.random() < SLIP_CHANCES[self.difficulty]:
            move = self._careless_move(board)
        else:
            move = self._mover.move(board, self.random)
        self.played.append(move)
        say(f"{self.opponent.name} plays {board.game.move_name(move)}.")

    def _careless_move(self, board: Board) -> Move:
        """On a large board games are long, and overlooking a line in every one would be no fun."""
        if board.game.enumerable or self.difficulty == "easy":
            return board.legal_moves[self.random.integers(len(board.legal_moves))]
        return BuiltInPlayer("heuristic", board.game).move(board, self.random)

    def _human_turn(self, board: Board) -> None:
        """Ask until the board changes."""
        plies = len(self.played)
        while len(self.played) == plies:
            text = self._ask(f"Your move ({board.to_move}): ", board)
            try:
                typed = board.game.read_move(text, board.key)
                for move in typed:
                    board.play(move)  # It refuses an illegal one.
                    self.played.append(move)
                if not typed:
                    self._obey(text.lower(), board)
            except InputError as error:
                say(f"Sorry, {error}. Try again.", "red")

    def _obey(self, command: str, board: Board) -> None:
        if command in ("hint", "h"):
            say(self._hint(board))
        elif command in ("undo", "u"):
            self._undo()
        elif command in ("values", "v"):
            self._show_values(board)
        elif (level := command.removeprefix("difficulty").strip()) in SLIP_CHANCES:
            self._set_difficulty(level)
            say(f"Difficulty: {level}.")
        else:
            say(self._help)

    def _hint(self, board: Board) -> str:
        if board.game.enumerable:
            best, moves = self._best_moves(board)
            return f"With perfect play it is a {RESULT_NAMES[best]}. Best: {moves}."
        self._wait_for_solver()
        tables = tables_to_search_with(self.opponent)
        move, result, estimate = analyse(tables, board, search_budget(tables))
        advice = f"Try {board.game.move_name(move)}."
        if result is not None:
            return f"With perfect play it is proved a {RESULT_NAMES[result]}. {advice}"
        if not tables.shapes:
            return f"A search could prove no result. {advice} That only avoids a quick loss."
        return f"A search could prove no result. Its estimate for you is {estimate:+.2f}. {advice}"

    def _undo(self) -> None:
        own_plies = self._plies_of(self.human)
        if not own_plies:
            raise InputError("there is no move of yours to undo")
        del self.played[own_plies[-1] :]

    def _show_values(self, board: Board) -> None:
        name, whose = self.opponent.name, "your moves"
        if self.human not in self.opponent.seats:
            if not (plies := self._plies_of(1 - self.human)):
                raise InputError(f"{name} has values only for its own moves, and has made none")
            board, whose = self.board(plies[-1]), "the moves it just had"
        values = self.opponent.values(board)
        if values is None:
            raise InputError(f"{name} keeps no values")
        say(
            f"{name}'s values for {whose}: the mean reward that it came to "
            "expect against its training opponents."
        )
        show_values(board, values)

    def _remark(self, loser: int) -> str:
        self._wait_for_solver()
        ply = losing_ply(self.opponent.game, self.played, loser)
        if ply is None:
            return f"With perfect play, {'XO'[loser]} is lost from the start."
        best, moves = self._best_moves(self.board(ply))
        return (
            f"{'You' if loser == self.human else self.opponent.name} lost the game with "
            f"{self.opponent.game.move_name(self.played[ply])}, "
            f"on turn {self._plies_of(loser).index(ply) + 1}; "
            f"{moves} would have "
            f"{'won' if best > 0 else 'held the draw'}."
        )

    def _best_moves(self, board: Board) -> tuple[int, str]:
        """The result of perfect play, and the moves that get it."""
        self._wait_for_solver()
        chances = BuiltInPlayer("minimax", board.game).probabilities(board)
        best = [move for move, chance in chances.items() if chance]
        return max(true_values(board).values()), list_moves(best, board.game)

    def _wait_for_solver(self) -> None:
        while self._solver.is_alive():
            self._solver.join(PATIENCE)

    def _ask_for_rematch(self) -> bool:
        """False means that the person would rather take back their last move."""
        possible = {
            "swap": self.human in self.opponent.seats,
            "undo": bool(self._plies_of(self.human)),
        }
        choices = ["yes", "no", *filter(possible.get, possible)]
        while True:
            answer = self._ask(f"Rematch? ({', '.join(choices)}): ").lower()
            choice = next((choice for choice in choices if choice.startswith(answer)), None)
            if choice == "no":
                raise EOFError
            if choice == "swap":
                self.human = 1 - self.human
            if choice:
                return choice != "undo"

    def _ask(self, prompt: str, board: Board | None = None) -> str:
        if self._solver.ident is None:
            self._solver.start()
        if sys.stdin.isatty() or not inspect.isbuiltin(input):  # A notebook has its own input.
            answer = input(prompt).strip()
        else:
            # On a pipe, input(prompt) can miss a Ctrl-C that comes while the solver is warming up.
            print(prompt, end="", flush=True)
            answer = input().strip()
            print(answer)  # A terminal or a notebook would have echoed it.
        if answer.lower() in ("quit", "exit") or (
            answer.lower() == "q" and not _is_move(answer, board)
        ):
            raise EOFError
        return answer


def _is_move(text: str, board: Board | None) -> bool:
    """A game may have a move of the same name as a command's letter."""
    return board is not None and bool(board.game.read_move(text, board.key))
