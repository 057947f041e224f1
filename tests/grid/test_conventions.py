"""A map in another convention is read as meant, or refused with the option that says what is."""

import re
from pathlib import Path

import openpyxl
import pytest

import grid
from grid import InputError

PLAIN = "S . . #\n. # . -1\n. . . G"


def same(world, text):
    other = grid.parse_map(text)
    assert (world.kind.tolist(), world.payoff.tolist(), world.start) == (
        other.kind.tolist(),
        other.payoff.tolist(),
        other.start,
    )


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (",0,1,2,3\n0,S,.,.,#\n1,.,#,.,-1\n2,.,.,.,1", "row and column labels"),
        ("row;1;2;3;4\n1;S;;;#\n2;;#;;-1\n3;;;;G", "row and column labels"),
        ("0,1,2,3\nS,.,.,#\n.,#,.,-1\n.,.,.,1", "column labels"),
        ("0,S,.,.,#\n1,.,#,.,-1\n2,.,.,.,1", "row labels"),
        ("col1,col2,col3,col4\nS,.,.,#\n.,#,.,-1\n.,.,.,1", "column labels"),
        ("3,4\n" + PLAIN, "skipped line 1 ('3,4')"),
        ("My very first maze\n" + PLAIN, "skipped line 1"),
        (",a_col,b_col,c_col,d_col\n0,S,.,.,#\n1,.,#,.,-1\n2,.,.,.,1", "row and column labels"),
        ("S, , ,#\n ,#, ,-1\n , , ,G", "3x4, 2 walls, 2 exits (+1, -1)"),
        ("迷宫\n" + PLAIN, "skipped line 1 ('迷宫')"),
        ("\nWeek 3\nMy maze\n" + PLAIN, "line 2 ('Week 3'), line 3 ('My maze')"),
    ],
)
def test_labels_and_titles_are_dropped_and_reported(text, note):
    world = grid.parse_map(text)
    same(world, PLAIN)
    assert note in world.summary


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("2 0 1\n1 0 1\n3 0 1", "S.#\n#.#\nG.#"),
        ("201\n101\n301", "S.#\n#.#\nG.#"),
        ("2 0 0\n0 1 0\n0 0 3", "S..\n.#.\n..G"),
        ("S 0 0\n0 1 0\n0 0 G", "S..\n.#.\n..G"),
        ("S,,1\n,,1\n,,G", "S.#\n..#\n..G"),
        ("0.0 1.0 0.0\n0.0 1.0 0.0\n0.0 0.0 0.0", ".#.\n.#.\n..."),
        ("0 255 0\n0 255 0\n0 0 0", ".#.\n.#.\n..."),
        ("S -1 -1\n-1 # -1\n-1 -1 10", "S . .\n. # .\n. . 10"),
        ("-0.1 -0.1 -0.1 0\n-0.1 -0.1 -0.1 0\n-0.1 -0.1 -0.1 5", ". . . .\n. . . .\n. . . 5"),
        ("S  #\n #\n   G", "S..#\n.#..\n...G"),
        ("S   G\n#   #", "S...G\n#...#"),
        ("S,,.\n.,#,G\n,,", "S..\n.#G\n..."),
        ("OOXO\nS..G", None),
        ("lava,lava,rock\nS,.,G", None),
        ("SOXE\n...G", None),
        ("lava,sand,rock\nS,.,G", None),
        ("Start,,\n,#,G", None),
        ("0 0 0\n1 0 0\n2 0 0\n3 0 10", None),
        ("0 1 2 3\n0 0 0 0\n0 0 0 10", None),
        ("0,S,0\n1,0,#\n2,0,G", None),
        ("0 2 0 0 3", ".S..G"),
        ("0 0 0\n0 1 1\n2 4 3\n0 4 0", "...\n.##\nSHG\n.H."),
        ("S . 1\n. . 1", "S.#\n..#"),
        ("S . 1\n. G 1", "S.#\n.G#"),
        ("S 1 .\n. . G", "S#.\n..G"),
        ("WWWW\nW  W\nWSGW", "####\n#..#\n#SG#"),
        ("####\n#S.F", "####\n#S.G"),
        ("1,2,3\nS,.,.\n.,.,G", "+1 +2 +3\nS . .\n. . G"),
    ],
)
def test_the_refusal_names_the_legend_that_reads_it(text, meant):
    with pytest.raises(InputError, match="--legend") as refusal:
        grid.parse_map(text)
    if meant:
        legend = re.search(r"--legend (\S+?);?( |$)", str(refusal.value))[1]
        world = grid.parse_map(text, legend=legend)
        assert world.kind.tolist() == grid.parse_map(meant).kind.tolist()


@pytest.mark.parametrize(
    ("text", "exits"),
    [
        ("0 0 0 0\n0 0 -1 0\n0 0 0 0\n0 0 0 1", 2),
        ("+1 0 0\n0 0 0\n0 0 +1", 2),
        ("0,1,2,3\n0,0,0,0\n0,0,-1,0\n0,0,0,1", 2),
        (",0,1,2\n0,S,.,G", 1),
        ("1 . S . 10", 2),
        ("0 1\n0 0", 1),
        ("-100 -100 -100 -100 -100\n+1 S 0 0 +10\n-100 -100 -100 -100 -100", 12),
        ("-1 -1 -1 -1 -1\n1 S . . 10\n-1 -1 -1 -1 -1", 12),
        ("S # 1\n. . 1\n. . 1", 3),
        ("# -1 #\n-1 S 2\n# -1 #", 4),
        ("0 +1 0\n0 +1 0\n0 0 G", 3),
        ("Lake\nSFFH\nFFFG", 2),
    ],
)
def test_ordinary_maps_need_no_legend(text, exits):
    assert (grid.parse_map(text).kind == 1).sum() == exits


def test_a_legend_says_that_exits_are_meant():
    assert grid.parse_map("S 1 1\n0 0 G", legend="1=+1").payoff.sum() == 3
    same(grid.parse_map("a x\n1 +1", legend={"X": "#", "a": "S", 1: "."}), "S#\n.G")


def test_a_drawing_with_spaces_between_walls_is_read():
    same(grid.parse_map("  #####  \n  #S G#\n  #####"), "#####\n#S.G#\n#####")


@pytest.mark.parametrize(
    "line", ["gamma=0.95 slip=1/4", "# Maze, discount: 0.95, noise 0.25", "γ = 0,95; slip = .25"]
)
def test_a_map_may_give_its_settings(line):
    world = grid.parse_map(f"{line}\n{PLAIN}")
    same(world, PLAIN)
    assert (world.gamma, world.slip, world.with_settings(0.5).gamma) == (0.95, 0.25, 0.5)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("gama=0.5\nS.G", {}, "'gama=0.5' is not understood"),
        ("slip=20%\nS.G", {}, "'slip=20%' is not understood"),
        ("gamma=2\nS.G", {}, "gamma must be"),
        ("actions=north\nS.G", {}, "legal action"),
        ("S.2.5\n....G", {}, "2.5 looks like one number"),
        ("S . A:1", {}, "leads nowhere"),
        ("S . A'", {}, "no teleport"),
        ("A' A' A:1", {}, "a second A'"),
        ("S.G", {"legend": "x"}, "a legend is written"),
        ("S.G", {"legend": "x=#"}, "none of the legend's symbols"),
        ("S.G", {"legend": ".=y"}, "'y' is not a cell"),
        ("S.G", {"legend": ".=#,.=H"}, "two meanings"),
        ("S#G", {"goal": "0,1"}, "wall"),
        ("S#G", {"goal": (0, 0)}, "the start too"),
        ("S#G", {"start": (0, 2)}, "free cell"),
        ("S#G", {"start": (-1, 0)}, "off the"),
        ("S#G", {"start": "1"}, "ROW,COL"),
        ("type octile\nheight 3\nwidth 2\nmap\n..\n..", {}, "3 rows of 2 cells"),
    ],
)
def test_refusals(text, options, message):
    with pytest.raises(InputError, match=message):
        grid.parse_map(text, **options)


def test_moving_ai_maps_take_a_start_and_a_goal(run):
    Path("a.map").write_text("type octile\nheight 3\nwidth 4\nmap\n.TG.\nSW@.\n....\n")
    same(grid.load_world("a.map"), ".#..\n.##.\n....")
    walk = run("grid walk a.map --start 1,0 --goal 0,2 --json").json
    assert len(walk["actions"]) == 7
    assert walk["map"] == "a.map: 3x4, 3 walls, 1 exit (+1), start (1, 0); read as a Moving AI map"


def test_start_and_goal_move():
    same(grid.parse_map("S.G\n.H.", start=(1, 0), goal="1,2"), "...\nSHG")
    same(grid.parse_map("...", goal=(0, 0)), "GS.")
    assert grid.load_world("cliff", start=(2, 5)).move((2, 5), "down") == ((3, 0), -100)


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        ("Maze", "utf-16"),
        ("", "utf-16"),
        ("מבוך שלי", "cp1255"),
        ("我的迷宫", "gbk"),
        ("迷宫", "utf-8"),
    ],
)
@pytest.mark.parametrize("text", [PLAIN, "S..#\n.#.H\n...G"])
def test_encodings(title, encoding, text):
    Path("map.txt").write_text(f"{title}\n{text}\n", encoding, newline="\r\n")
    same(grid.load_world("map.txt"), text)


def test_workbooks():
    book = openpyxl.Workbook()
    for row in (["My maze"], ["S", None, None, "#"], [None, "#", None, -0.5], [0, 0, 0, 1]):
        book.active.append(row)
    book.save("map.xlsx")
    same(grid.load_world("map.xlsx"), PLAIN.replace("-1", "-0.5"))
    book.create_sheet().append(["S", "G"])
    book.save("map.xlsx")
    with pytest.raises(InputError, match="2 sheets"):
        grid.load_world("map.xlsx")
    Path("map.xlsx").write_bytes(Path("map.xlsx").read_bytes()[:900])
    with pytest.raises(InputError, match=r"not an \.xlsx workbook"):
        grid.load_world("map.xlsx")


def test_once_one_number_is_a_code_each_must_be_named():
    with pytest.raises(InputError, match=r"4 may be a code.*--legend 1=#,2=S,3=G,4=H"):
        grid.parse_map("0 1 0\n2 4 3", legend="1=#,2=S,3=G")
    with pytest.raises(InputError, match="3 may be a code"):
        grid.parse_map("0 2 0 3", legend="2=S")
    same(grid.parse_map("0 1 0\n2 4 3", legend="1=#,2=S,3=G,4=-1"), ". # .\nS -1 G")


def test_one_of_several_starts_can_be_chosen():
    with pytest.raises(InputError, match="--start ROW,COL"):
        grid.parse_map("S.G\nS..")
    same(grid.parse_map("S.G\nS..", start="1,0"), "..G\nS..")


def workbook(rows, change):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([None if cell == " " else cell for cell in row])
    change(book.active)
    book.save("map.xlsx")
    return grid.load_world("map.xlsx")


def border(cell):
    line = openpyxl.styles.Side("thin")
    return lambda sheet: setattr(sheet[cell], "border", openpyxl.styles.Border(line, line))


def test_a_workbook_is_read_as_it_looks():
    same(workbook(["S#  ", "...G"], lambda sheet: sheet.merge_cells("B1:D1")), "S###\n...G")
    same(workbook([["My maze"], "S G"], lambda sheet: sheet.merge_cells("A1:C1")), "S.G")
    same(workbook(["S#.", "..G"], border("E4")), "S#.\n..G")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (border("D1"), "D1: it has a border"),
        (lambda sheet: sheet.cell(1, 3, "=1-2"), "C1: its formula has never been computed"),
        (lambda sheet: setattr(sheet.row_dimensions[2], "hidden", True), "A2: .* hidden"),
        (lambda sheet: setattr(sheet.column_dimensions["B"], "hidden", True), "B1: .* hidden"),
        (
            lambda sheet: setattr(
                sheet["B2"], "fill", openpyxl.styles.PatternFill("solid", "333333")
            ),
            "B2: it is coloured",
        ),
    ],
)
def test_a_workbook_that_shows_more_than_its_values_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        workbook(["S# ", "  G"], change)
