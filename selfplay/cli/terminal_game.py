"""A person against a player, in the terminal."""

import re
import sys
from collections import Counter
from contextlib import ExitStack, suppress
from threading import Thread

import numpy as np
from rich.text import Text

from grid._support.errors import InputError, require_choice, require_seed
from selfplay.exact.passes import sign
from selfplay.game.board import Board
from selfplay.game.rules import SEAT_NAMES, Game, O, X
from selfplay.judging.truth import losing_ply, true_values
from selfplay.judging.verdicts import RESULT_NAMES
from selfplay.players.lookup import PlayerLike, opened_players, refuse_idle_options
from selfplay.players.options import PlayerOptions
from selfplay.players.player import Player
from selfplay.show.screen import draw_board, say

SLIP_CHANCES = {"easy": 0.5, "medium": 0.2, "hard": 0.0}
HELP = "Type a move (5 or b2), or: hint, undo, values, easy, medium, hard, quit."


def play_in_terminal(
    player: PlayerLike | None,
    seat: str | None,
    difficulty: str,
    game: str | Game | None,
    misere: bool,
    seed: int | None,
    options: PlayerOptions,
) -> None:
    require_choice("the difficulty", difficulty, SLIP_CHANCES)
    require_choice("your seat", (seat or "x").lower(), SEAT_NAMES)
    require_seed(seed or 0)
    refuse_idle_options(options, [player])
    session = None
    with suppress(EOFError, KeyboardInterrupt), ExitStack() as stack:
        if player is None:
            from selfplay.api.training import train

            say("Training an agent for you...")
            opponent: Player = train(game=game, misere=misere, seed=seed, progress=True)
        else:
            (opponent,) = stack.enter_context(opened_players([player], game, misere, options, seed))
        human = SEAT_NAMES.index(seat.lower()) if seat else X if O in opponent.seats else O
        opponent.require_seat(1 - human)
        session = Session(opponent, human, difficulty, np.random.default_rng(seed))
        session.run()
    say(f"\nBye. {session.score() if session and session.results else ''}".rstrip())


def parse_move(text: str, game: Game) -> int | None:
    """A cell from `5` or `b2` (column, then row from the top); None if `text` is not a move."""
    if re.fullmatch(r"-?[0-9]{1,9}", text):
        if not 1 <= int(text) <= game.cells:
            raise InputError(f"cells run from 1 to {game.cells}")
        return int(text) - 1
    if match := re.fullmatch(r"([a-z]) ?([0-9]{1,9})", text):
        column, row = ord(match[1]) - ord("a"), int(match[2]) - 1
        if column >= game.columns or not 0 <= row < game.rows:
            raise InputError(f"{text} is off the board")
        return row * game.columns + column
    return None


class Session:
    """Games against one opponent, with a running score."""

    def __init__(
        self, opponent: Player, human: int, difficulty: str, random: np.random.Generator
    ) -> None:
        self.opponent, self.human, self.difficulty = opponent, human, difficulty
        self.random = random
        self.results: Counter[int] = Counter()
        self.cells: list[int] = []
        # The solver warms up while the person thinks, so that hints come at once.
        self._solver = Thread(target=true_values, args=[Board(opponent.game)], daemon=True)

    def run(self) -> None:
        game = self.opponent.game
        say(f"{game.k} in a row {'loses' if game.misere else 'wins'}. {HELP}")
        while True:
            if not self.cells:
                say(
                    f"\nYou are {'XO'[self.human]} against {self.opponent.name} "
                    f"({self.difficulty})."
                )
            result = self._play_game()
            if self._ask_for_rematch():
                self.cells = []
            else:
                self.results[result] -= 1
                self._undo()

    def score(self) -> str:
        won, drawn, lost = (self.results[result] for result in (1, 0, -1))
        return f"Score: you {won}, {self.opponent.name} {lost}, drawn {drawn}."

    def board(self, plies: int | None = None) -> Board:
        board = Board(self.opponent.game)
        for cell in self.cells[:plies]:
            board = board.play(cell)
        return board

    def _play_game(self) -> int:
        while not (board := self.board()).finished:
            if board.seat == self.human:
                numbers = {cell: Text(str(cell + 1), "dim") for cell in board.legal_moves}
                say(draw_board(board, numbers, axes=True))
                self._human_turn(board)
            else:
                self._opponent_turn(board)
        say(draw_board(board, {}, axes=True))
        result = sign(self.human) * board.outcome
        self.results[result] += 1
        say({1: "You win!", 0: "A draw.", -1: f"{self.opponent.name} wins."}[result], "bold")
        if result:
            say(self._remark(self.human if result < 0 else 1 - self.human))
        say(self.score())
        return result

    def _opponent_turn(self, board: Board) -> None:
        if self.random.random() < SLIP_CHANCES[self.difficulty]:
            cell = int(self.random.choice(board.legal_moves))
        else:
            cell = self.opponent.move(board, self.random)
        self.cells.append(cell)
        say(f"{self.opponent.name} plays {cell + 1}.")

    def _human_turn(self, board: Board) -> None:
        """Ask until the board changes."""
        plies = len(self.cells)
        while len(self.cells) == plies:
            text = self._ask(f"Your move ({board.to_move}): ")
            try:
                cell = parse_move(text, board.game)
                if cell is None:
                    self._obey(text, board)
                else:
                    board.play(cell)
                    self.cells.append(cell)
            except InputError as error:
                say(f"Sorry, {error}. Try again.", "red")

    def _obey(self, command: str, board: Board) -> None:
        if command in ("hint", "h"):
            truth = self._truth(board)
            best = max(truth.values())
            say(f"With perfect play it is a {RESULT_NAMES[best]}. Best: {_listed(truth, best)}.")
        elif command in ("undo", "u"):
            self._undo()
        elif command in ("values", "v"):
            self._show_values(board)
        elif (level := command.removeprefix("difficulty").strip()) in SLIP_CHANCES:
            self.difficulty = level
            say(f"Difficulty: {level}.")
        else:
            say(HELP)

    def _undo(self) -> None:
        own_plies = range(self.human, len(self.cells), 2)
        if not own_plies:
            raise InputError("there is no move of yours to undo")
        del self.cells[own_plies[-1] :]

    def _show_values(self, board: Board) -> None:
        name, whose = self.opponent.name, "your moves"
        if self.human not in self.opponent.seats:
            if not self.cells:
                raise InputError(f"{name} has values only for its own moves, and has made none")
            board, whose = self.board(-1), "the moves it just had"
        values = self.opponent.values(board)
        if values is None:
            raise InputError(f"{name} keeps no values")
        say(
            f"{name}'s values for {whose}: the mean result (+1 wins, -1 loses) that it came to "
            "expect against its training opponents."
        )
        say(draw_board(board, {cell: f"{value:+.2f}" for cell, value in values.items()}))

    def _remark(self, loser: int) -> str:
        self._wait_for_solver()
        ply = losing_ply(self.opponent.game, self.cells, loser)
        if ply is None:
            return f"With perfect play, {'XO'[loser]} is lost from the start."
        truth = self._truth(self.board(ply))
        best = max(truth.values())
        return (
            f"{'You' if loser == self.human else self.opponent.name} lost the game with "
            f"{self.cells[ply] + 1}, on turn {ply // 2 + 1}; {_listed(truth, best)} would have "
            f"{'won' if best > 0 else 'held the draw'}."
        )

    def _truth(self, board: Board) -> dict[int, int]:
        self._wait_for_solver()
        return true_values(board)

    def _wait_for_solver(self) -> None:
        if self._solver.is_alive():
            self._solver.join()

    def _ask_for_rematch(self) -> bool:
        """False means that the person would rather take back their last move."""
        possible = {"swap": self.human in self.opponent.seats, "undo": len(self.cells) > self.human}
        choices = ["yes", "no", *filter(possible.get, possible)]
        while True:
            answer = self._ask(f"Rematch? ({', '.join(choices)}): ")
            choice = next((choice for choice in choices if choice.startswith(answer)), None)
            if choice == "no":
                raise EOFError
            if choice == "swap":
                self.human = 1 - self.human
            if choice:
                return choice != "undo"

    def _ask(self, prompt: str) -> str:
        if self._solver.ident is None:
            self._solver.start()
        answer = input(prompt).strip().lower()
        if not sys.stdin.isatty() and "ipykernel" not in sys.modules:
            print(answer)  # A terminal or a notebook would have echoed it.
        if answer in ("q", "quit", "exit"):
            raise EOFError
        return answer


def _listed(truth: dict[int, int], result: int) -> str:
    *others, last = (str(cell + 1) for cell in truth if truth[cell] == result)
    return f"{', '.join(others)} or {last}" if others else last
