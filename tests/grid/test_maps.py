import random
from pathlib import Path

import numpy as np
import pytest

import grid
from grid import InputError

CLEAN = "S . # G\n. -0.5 . .\n. . H 2\n"


def read(text):
    Path("map.txt").write_bytes(text.encode())
    world = grid.load_world("map.txt")
    return world.kind.tolist(), world.payoff.tolist(), world.start


def test_what_the_symbols_mean():
    kinds, payoffs, start = read("_ F 0 s #\nG h T -2 C")
    assert (kinds, start) == ([[0, 0, 0, 0, 2], [1, 1, 1, 1, 3]], (0, 3))
    assert payoffs == [[0] * 5, [1, 0, 0, -2, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "  \r\n"),
        CLEAN.replace(" ", "\t").lower(),
        CLEAN.replace(" ", ", "),
        CLEAN.replace("0.5", "0,5"),
        CLEAN.replace(" ", ";").replace("0.5", "0,5").replace("-", "\u2212"),
        "My first maze\n\n" + CLEAN.replace("\n", "\n\n"),
        "# map 2\n" + CLEAN,
        "Übung 3;;;\nS;;#;G\n;-0,5;;\n;;H;2\n",
        "S\t\t#\tG\n\t-0.5\t\t\n\t\tH\t2\n",
        '"S",,"#","G"\n,"-0,5",,\n,,"H",2',
        "  S    .  #  +1\n  . -0.5  .   .\n  .    .  T  2.0",
    ],
)
def test_a_map_as_people_save_it_reads_like_a_clean_one(text):
    assert read(text) == read(CLEAN)


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("Frozen lake\nsfh \nFFG\t\n", "S . H\n. . G"),
        ("S,,\n,,\n,,G", "S..\n...\n..G"),
        ("S\t\n\t\n\tG", "S.\n..\n.G"),
        ("S\n.\n+1", "S\n.\nG"),
    ],
)
def test_other_layouts(text, same):
    assert read(text) == read(same)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S . .\n. .", "row 2, column 3: this row has 2 cells"),
        ("S . .\n\n. x .", r"row 2 \(line 3\), column 2: 'x' is not a cell"),
        ("S foo G\n. . .", "row 1, column 2: 'foo'"),
        ("SFXF\nFFFG", "row 1, column 3: 'X'"),
        ("S . .\n. . s", "row 2, column 3: a second start"),
        ("nan . .\nS . G", "row 1, column 1: 'nan'"),
        ("S 1e200", "column 2: .* limit"),
        ("S 1e999", "column 2: .* finite"),
        ("S;1,000", "column 2: 1,000 could be"),
        ("S,.,G\n,,\n", "row 2, column 1: this empty row"),
        (". C G", "column 2: a cliff needs a start"),
        ("S..10\n.#...", "column 4: 10 looks like one number"),
        ("WWWW\nS..G", "row 1, column 1: 'W'"),
        ("#####\n#S G#\n###", "--legend space=."),
        ("# G", "no free cell"),
        (" \n", "is empty"),
    ],
)
def test_a_faulty_map_is_named_by_row_and_column(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_map_past_the_limit_is_refused():
    with pytest.raises(InputError, match="limit is 16,777,216"):
        read(("." * 4097 + "\n") * 4097)


@pytest.mark.parametrize(
    "text",
    [
        "→ ↓ → ↓\n→ ↓ -1 ↓\n→ → ↓ ↓\n→ → → +1",
        "r,d,r,d,\n,,,,\nr,d,,d,\nr,r,d,d,\nr,r,r,,",
        ">v>v\n>v.v\n>>vv\n>>>G",
        "E S E S\nE S T S\nE E S S\nE E E T",
        str([list("RDRD"), list("RD D"), list("RRDD"), list("RRRG")]),
        str(np.array([list("RDRD"), list("RD D"), list("RRDD"), list("RRRG")])),
        "\ufeffMy policy\r\nr;d;r;d\r\nr;d;;d\r\nr;r;d;d\r\nRight;R;R;",
    ],
)
def test_policy_files(text):
    Path("policy.txt").write_bytes(text.encode())
    np.testing.assert_allclose(
        grid.evaluate("maze", "policy.txt").values, grid.solve("maze").values
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">>\n>>", "2 rows"),
        ("S>>>\n>>>>\n>>>>\n>>>>", "'S' is not an action"),
        (">>>>\n>>>>\n>.>>\n>>>>", "row 3, column 2"),
    ],
)
def test_faulty_policy_files(text, message):
    Path("policy.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        grid.evaluate("maze", "policy.txt")


def test_a_mutated_map_is_read_rightly_or_refused():
    chance, accepted = random.Random(0), 0
    for _ in range(1500):
        at = chance.randrange(len(CLEAN))
        text = (
            CLEAN[:at]
            + chance.choice([*'S#GC.,;"19-e \t\n\0é', ""])
            + CLEAN[at + chance.randint(0, 1) :]
        )
        try:
            world = grid.parse_map(text)
        except InputError:
            continue
        accepted += 1
        rows = [line.split() for line in text.splitlines() if line.strip()]
        assert (world.kind == 2).tolist() == [[cell == "#" for cell in row] for row in rows]
        assert np.isfinite(grid.solve(world, slip=0.1).values[world.start])
    assert accepted > 100
