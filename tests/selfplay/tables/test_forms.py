"""One learned table, saved in the ways that people save theirs, reads back as itself."""

import csv
import json
import pickle
import zipfile
from collections import OrderedDict, defaultdict, namedtuple
from enum import Enum
from itertools import cycle
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from selfplay import Board, Game, InputError
from selfplay.players.saved_table import read_player
from selfplay.tables.options import TableOptions
from tests import plain
from tests.learners import learn

Action = namedtuple("Action", "row col")


class Mark(Enum):
    FREE, CROSS, RING = 0, 1, 2


class State:
    def __init__(self, board):
        self.player, self.board = 1, np.reshape(digits(board, (0.0, 1.0, -1.0)), (3, 3))


class Learner:
    def __init__(self, q):
        self.epsilon, self.history, self.q_table, self.visits = 0.1, [0.5] * 9000, q, {"a": 1}


def digits(board, symbols=(0, 1, 2)):
    return tuple(symbols[".XO".index(mark)] for mark in board)


def spelled(board, symbols):
    return "".join(map(str, digits(board, symbols)))


def in_rows(cells):
    return tuple(cells[start : start + 3] for start in (0, 3, 6))


def by_board(q, spell=str):
    table = defaultdict(dict)
    for (board, cell), value in q.items():
        table[spell(board)][cell] = value
    return dict(table)


def nine_values(q, spell=str, taken=0.0):
    rows = by_board(q).items()
    return {spell(board): [row.get(cell, taken) for cell in range(9)] for board, row in rows}


def by_move(q):
    table = defaultdict(lambda: defaultdict(float))
    for (board, cell), value in q.items():
        table[cell][board.replace(".", "-")] = value
    return defaultdict(dict, table)


def as_array(q):
    array = np.zeros((3,) * 9 + (9,))
    for (board, cell), value in q.items():
        array[(*digits(board), cell)] = value
    return array


def read(source, **options):
    return read_player(source, Game(), TableOptions(**options))


def assert_holds(player, q):
    graph, moves, values = player.entries(afterstates=False)
    moves, values = moves[values != 0], values[values != 0]
    boards = graph.texts(graph.per_move(np.arange(graph.positions))[moves])
    keys = zip(boards, graph.cell[moves].tolist(), strict=True)
    found = dict(zip(keys, values.tolist(), strict=True))
    is_same = found == {key: value for key, value in q.items() if value}
    assert is_same, player.notes
    assert player.seats == tuple(sorted({"XO".index(plain.mover(board)) for board, _ in q}))


SPELLINGS = {
    "spaces": lambda b: b.replace(".", " "),
    "small letters and stars": lambda b: b.lower().replace(".", "*"),
    "other letters": lambda b: spelled(b, "EAB"),
    "digits": lambda b: spelled(b, "012"),
    "2 goes first": lambda b: spelled(b, "021"),
    "-1 in text": lambda b: spelled(b, (0, 1, -1)),
    "-1 goes first": lambda b: digits(b, (0, -1, 1)),
    "9 is free, then the turn": lambda b: spelled(b, "910") + plain.mover(b),
    "the turn first": lambda b: (plain.mover(b), digits(b)),
    "nested tuples": lambda b: in_rows(digits(b, (None, "X", "O"))),
    "empty strings": lambda b: str(list(digits(b, ("", "X", "O")))),
    "printed array": lambda b: str(np.reshape(digits(b, (0.0, 1.0, -1.0)), (3, 3))),
    "printed letters": lambda b: str(np.reshape(digits(b, " XO"), (3, 3))),
    "printed NumPy numbers": lambda b: str(tuple(np.array(digits(b)))),
    "slashes": lambda b: "/".join(in_rows(b.replace(".", "_"))),
    "bars": lambda b: "|".join(b.replace(".", " ")),
    "commas": lambda b: ",".join(digits(b, ("", "X", "O"))),
    "-1 is free": lambda b: spelled(b, (-1, 1, 0)),
    "nothing is free": lambda b: "|".join(digits(b, ("", "X", "O"))),
    "floats run together": lambda b: spelled(b, (0.0, 1.0, -1.0)),
    "cell numbers": lambda b: "".join(m.replace(".", str(c)) for c, m in enumerate(b, 1)),
    "rows": lambda b: in_rows(b.replace(".", " ")),
    "bytes": lambda b: np.array(digits(b, (0.0, 1.0, -1.0))).tobytes(),
    "base 3": lambda b: int(spelled(b, "012"), 3),
    "base 3 backwards": lambda b: int(spelled(b, "012")[::-1], 3),
    "a decimal number": lambda b: int(spelled(b, "012")),
    "enums": lambda b: digits(b, list(Mark)),
    "our Board": Board.parse,
}


@pytest.mark.parametrize(("spelling", "seats"), list(zip(SPELLINGS, cycle(["x", "both", "o"]))))
def test_the_content_settles_the_symbols(learned, spelling, seats):
    assert_holds(read(by_board(learned[seats], SPELLINGS[spelling])), learned[seats])


SHAPES = {
    "pairs": lambda q: q,
    "nine values": lambda q: nine_values(q, digits),
    "taken cells are -inf": lambda q: nine_values(q, digits, -np.inf),
    "taken cells are None": lambda q: nine_values(q, digits, None),
    "3×3 values": lambda q: {b: np.reshape(v, (3, 3)) for b, v in nine_values(q).items()},
    "by move": by_move,
    "row and column": lambda q: {(digits(b), Action(*divmod(c, 3))): v for (b, c), v in q.items()},
    "column and row": lambda q: {(b, divmod(c, 3)[::-1]): v for (b, c), v in q.items()},
    "one flat tuple": lambda q: {(*digits(b), *divmod(c, 3)): v for (b, c), v in q.items()},
    "from 1": lambda q: OrderedDict({(b, c + 1): v for (b, c), v in q.items()}),
    "one text": lambda q: {f"{b}:{c}": v for (b, c), v in q.items()},
    "objects": lambda q: {(State(b), np.int64(c)): np.float64(v) for (b, c), v in q.items()},
    "an axis a cell": as_array,
    "a row a board": lambda q: as_array(q).reshape(-1, 9),
    "triples": lambda q: [(digits(b), c, v) for (b, c), v in q.items()],
    "records": lambda q: [{"state": b, "action": c, "q": v} for (b, c), v in q.items()],
    "a checkpoint": lambda q: {"episodes": 2500, "Q": q, "wins": [1, 0] * 5000},
    "an agent": Learner,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_any_shape_is_read_from_python_and_from_a_pickle(learned, shape, monkeypatch):
    for kind in (Action, State, Learner):  # Pickle wants to find the classes by name.
        monkeypatch.setattr(kind, "__module__", "tests.plain")
        monkeypatch.setattr(plain, kind.__name__, kind, raising=False)
    table = SHAPES[shape](learned["x"])
    if not isinstance(table, np.ndarray):  # Once is enough for the slowest.
        assert_holds(read(table), learned["x"])
    Path("t").write_bytes(pickle.dumps(table))
    assert_holds(read("t"), learned["x"])


@pytest.mark.parametrize("protocol", range(6))
def test_every_pickle_protocol(learned, protocol):
    table = {b: np.array(v) for b, v in nine_values(learned["o"], digits).items()}
    Path("t.p").write_bytes(pickle.dumps(defaultdict(list, table), protocol))
    assert_holds(read("t.p"), learned["o"])


def write_rows(rows, **style):
    with Path("t").open("w", newline="") as file:
        csv.writer(file, **style).writerows(rows)


def write_workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("t")


def write_torch(table):
    with zipfile.ZipFile("t", "w") as archive:
        archive.writestr("q/data.pkl", pickle.dumps(table, 2))


def write_numpy(save, *arrays, **named):
    with Path("t").open("wb") as file:
        save(file, *arrays, **named)


def wide(q, spell=str):
    return [[board, *values] for board, values in nine_values(q, spell).items()]


def long(q, spell=str, first=0):
    return [[spell(board), cell + first, value] for (board, cell), value in q.items()]


def listed(board):
    return str(list(digits(board)))


def spaced(board):
    return board.replace(".", " ")


FILES = {
    "JSON": lambda q: Path("t").write_text(json.dumps(by_board(q, listed), indent=1)),
    "JSON with pairs as text": lambda q: Path("t").write_text(
        json.dumps({str((digits(b), c)): v for (b, c), v in q.items()})
    ),
    "JSON rows": lambda q: Path("t").write_text(json.dumps(long(q, digits), indent=1)),
    "printed": lambda q: Path("t").write_text(f"Q = {by_board(q, digits)}\n"),
    "printed defaultdicts": lambda q: Path("t").write_text(str(by_move(q))),
    "printed arrays": lambda q: Path("t").write_text(
        str(defaultdict(lambda: 0, {b: np.array(v) for b, v in nine_values(q).items()}))
    ),
    "printed lines": lambda q: Path("t").write_text(
        "".join(f"{b}: {v}\n" for b, v in nine_values(q, digits).items())
    ),
    "printed lines of dicts": lambda q: Path("t").write_text(
        "".join(f"{board}: {row}\n" for board, row in by_board(q).items())
    ),
    "JSON lines": lambda q: Path("t").write_text(
        "".join(json.dumps({"s": b, "a": c, "q": v}) + "\n" for b, c, v in long(q))
    ),
    "savetxt": lambda q: np.savetxt("t", as_array(q).reshape(-1, 9), "%.6f"),
    "npy": lambda q: write_numpy(np.save, as_array(q)),
    "npy of a dict": lambda q: write_numpy(np.save, q),
    "npz": lambda q: write_numpy(np.savez_compressed, q=as_array(q), epsilon=0.1),
    "torch": write_torch,
    "a column a move": lambda q: write_rows(wide(q, listed)),
    "with a header": lambda q: write_rows([["state", *range(1, 10)], *wide(q, spaced)]),
    "columns out of order": lambda q: write_rows(
        [["", *(f"{c // 3}{c % 3}" for c in range(8, -1, -1))]]
        + [[board, *values[::-1]] for board, *values in wide(q)]
    ),
    "the board last, and a note": lambda q: write_rows(
        [["note", *(f"a{c}" for c in range(9)), "state"]]
        + [["ok", *values, board] for board, *values in wide(q)]
    ),
    "a column a board": lambda q: write_rows(zip(["", *range(9)], *wide(q), strict=True)),
    "a column a cell": lambda q: write_rows([[*b, c, v] for b, c, v in long(q, digits)]),
    "row numbers": lambda q: write_rows([[n, *row] for n, row in enumerate(wide(q))]),
    "no header": lambda q: write_rows(long(q), delimiter=" "),
    "our header, from 0": lambda q: write_rows([["board", "move", "value"], *long(q)]),
    "our header, spaces": lambda q: write_rows([["board", "move", "value"], *long(q, spaced, 1)]),
    "an unknown name for moves": lambda q: write_rows([["board", "zug", "value"], *long(q)]),
    "other names": lambda q: write_rows([["State", "Action", "Q-value"], *long(q, listed)]),
    "UTF-16": lambda q: Path("t").write_text(json.dumps(by_board(q)), "utf-16"),
    "workbook": lambda q: write_workbook([["board", "move", "value"], *long(q, first=1)]),
    "workbook of digits": lambda q: write_workbook(wide(q, lambda b: int(spelled(b, "012")))),
}


@pytest.mark.parametrize("form", FILES)
def test_any_container_is_known_by_its_content(learned, form):
    q = {key: round(value, 6) for key, value in learned["o"].items()}
    FILES[form](q)
    assert_holds(read("t"), q)


def own_marks(board):
    return digits(board, (0, 1, 2) if plain.mover(board) == "X" else (0, 2, 1))


def test_an_agent_that_always_wears_one_mark(learned):
    player = read(by_board(learned["both"], own_marks))
    assert_holds(player, learned["both"])
    assert "0 is free, 1 is the agent, 2 is its opponent" in player.notes[0]


def test_the_letter_o_may_go_first(learned):
    assert_holds(read(by_board(learned["x"], lambda board: spelled(board, ".OX"))), learned["x"])


def test_values_that_are_all_xs(learned):
    table = learned["x"] | {key: -value for key, value in learned["o"].items()}
    assert_holds(read(table), learned["both"])
    assert read(table).notes[0].endswith("values are X's, it plays X and O.")


def test_reversed_values_are_refused_until_an_option_decides(learned):
    reversed_ = {key: -value for key, value in learned["o"].items()}
    with pytest.raises(InputError, match=r"look reversed.*--values-for x.*--values-for mover"):
        read(reversed_)
    assert_holds(read(reversed_, values_for="x"), learned["o"])
    assert_holds(read(reversed_, values_for="mover"), reversed_)


@pytest.mark.parametrize("bug", ["sign-flipped", "no-bootstrap", "loss-not-charged", "diverged"])
def test_a_bug_does_not_swap_the_marks(bug):
    q = learn("X", bug=bug, episodes=2500)
    assert_holds(read(by_board(q, digits), values_for="mover"), q)


def test_what_the_values_cannot_settle_is_refused_with_the_option(learned):
    chance = np.random.default_rng(0)
    noise = {key: chance.random() for key in learned["both"]}
    with pytest.raises(InputError, match="--marks fixed or --marks own"):
        read(by_board(noise, digits))
    assert_holds(read(by_board(noise, digits), marks="fixed"), noise)

    as_x = {key: noise[key] for key in learned["x"]}
    with pytest.raises(InputError, match="--symbols=0,1,2 or --symbols=0,2,1"):
        read(by_board(as_x, digits))
    assert_holds(read(by_board(as_x, digits), symbols="0,1,2"), as_x)

    Path("t").write_text('{".........": {"4": 1, "5": 0.5}}')
    with pytest.raises(InputError, match="--moves-from 0 or --moves-from 1"):
        read("t")
    assert read("t", moves_from=1).move(Board()) == 3
    assert read({".........": {4: 1, 5: 0.5}}).move(Board()) == 4


def test_our_own_tables_pass_from_python(strong):
    assert read(strong.q_table()).q_table() == strong.q_table()
    afterstates = {digits(board): value for board, value in strong.afterstate_table().items()}
    assert read(afterstates).q_table() == strong.q_table()


@pytest.mark.parametrize("header", [True, False])
def test_a_table_of_best_moves_plays_them_whatever_their_values(header):
    best = {b: plain.legal(b)[-1] for b in sorted(plain.boards()) if plain.legal(b)}
    write_rows([["board", "best_move", "value"], *([b, c + 1, -0.5] for b, c in best.items())])
    player = read("t" if header else best)
    assert all(player.move(Board.parse(board)) == best[board] for board in list(best)[::50])


def test_a_few_strays_are_skipped_and_counted_but_many_are_refused(learned):
    strays = {("XXX......", 5): 0.3, ("X...O....", 0): 0.2, ("X...O....", 4): 0.1}
    write_rows([["board", "move", "value"], *long(learned["x"] | strays, first=1)])
    assert_holds(read("t"), learned["x"])
    assert "1 for impossible boards, 2 for occupied cells" in read("t").notes[-1]
    shifted = {(board, (cell + 4) % 9): value for (board, cell), value in learned["x"].items()}
    with pytest.raises(InputError, match=r"is occupied.*too many to skip"):
        read(shifted)


def test_a_seat_of_zeros_is_untrained(learned):
    player = read(as_array(learned["x"]))
    assert player.seats == (0,)
    assert "untrained as O" in player.notes[-1]


def test_ties_and_missing_rows_follow_the_options():
    table = {".........": {2: -0.5, 6: -0.5}}
    assert read(table, ties="first").move(Board()) == 0
    assert read(table, ties="first", missing=-1).move(Board()) == 2
    assert read(table, ties="last", missing=-1).move(Board()) == 6
    assert read(table, missing=-1).probabilities(Board())[2] == 0.5


def test_another_board():
    game = Game.parse("2x4x3")
    table = {(0,) * 8: [0, 0, 0, 0, 0, 0.5, 0, 0], (1,) + (0,) * 7: [0, 0.1, 0.2, 0, 0, 0, 0, 0]}
    player = read_player(table, game, TableOptions(symbols="0,1,2", marks="fixed"))
    assert [player.move(board) for board in (Board(game), Board(game).play(0))] == [5, 2]
    with pytest.raises(InputError, match="--game"):
        read({board: dict(enumerate(row)) for board, row in table.items()} | {})
