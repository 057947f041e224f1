"""One episode, update by update. Cells count from 1."""

from collections.abc import Sequence

from rich.text import Text

from selfplay.engine.board import Board
from selfplay.engine.game import Move
from selfplay.learning.settings import Settings
from selfplay.show import screen
from selfplay.show.boards import show_in_a_row
from selfplay.show.screen import heading, say, table
from selfplay.training.trace import TracedStep, TracedUpdate

_MOST_ROWS, _MOST_DRAWN, _LONGEST_TEXT = 200, 40, 16


def show_trace(updates: Sequence[TracedUpdate | TracedStep], settings: Settings) -> None:
    heading("The episode, update by update: new = old + alpha * TD error")
    rows, too_long = [], dict[Board, str]()
    for update in updates[:_MOST_ROWS]:
        numbers = update.old_value, update.target, update.td_error, update.alpha, update.new_value
        *before, next_state, next_action = _where(update, settings.afterstates, too_long)
        reward, figures = f"{update.reward:.3g}", [f"{number:.4f}" for number in numbers]
        rows.append([*before, reward, next_state, next_action, *figures])
    header = ["", "s", "a", "r", "s'", "a'", "old", "target", "TD error", "alpha", "new"]
    table(header, rows, left=(0, 1, 4))
    if too_long:
        drawn = [Text(f"{name}\n{board}") for board, name in too_long.items()]
        say()
        show_in_a_row(drawn[:_MOST_DRAWN])
    unlisted = len(updates) - _MOST_ROWS
    remarks = [
        (len(too_long) > _MOST_DRAWN, f"Only the first {_MOST_DRAWN} states are drawn."),
        (
            not updates,
            "The learner had no move in it. Try --random-openings 0, or --trace-episode.",
        ),
        (unlisted > 0, f"... and {unlisted:,} more, which the JSON has."),
        (
            settings.afterstates,
            "Each board is shown after its move: that afterstate has the value.",
        ),
        (settings.n > 1, "Here r is the discounted sum of up to n rewards, and s' is n steps on."),
        (settings.lam, "Each TD error also moves the earlier steps, along their traces."),
        (settings.patterns, "Patterns share each change, so a value moves only roughly that far."),
    ]
    screen.notes([remark for applies, remark in remarks if applies])


def _where(
    update: TracedUpdate | TracedStep, afterstates: bool, too_long: dict[Board, str]
) -> list[str]:
    """The seat, s, a, s' and a'. A board that would not fit gets a name in `too_long`."""
    if isinstance(update, TracedStep):
        ahead = (
            ["end", "-"] if update.next_action is None else [update.next_state, update.next_action]
        )
        return ["", *(str(each).replace(" ", "") for each in (update.state, update.action, *ahead))]

    def pair(board: Board | None, move: Move) -> list[str]:
        if board is None:
            return ["end", "-"]
        shown = board.play(move) if afterstates else board
        text = shown.text
        if len(text) > _LONGEST_TEXT:
            text = too_long.setdefault(shown, f"s{len(too_long) + 1}")
        return [text, str(board.game.move_as_data(move))]

    return [
        update.board.to_move,
        *pair(update.board, update.move),
        *pair(update.next_board, update.next_move),
    ]
