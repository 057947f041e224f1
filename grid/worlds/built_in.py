"""The built-in worlds, written as a map file would be. Here " / " separates the lines."""

_LAKE = "gamma=0.99 slip=2/3"
_SHORTEST_PATH = "gamma=1 step-reward=-1"
_CORRIDOR = "gamma=1 actions=left+right"
_WINDY_ROW = ". . . 1^ 1^ 1^ 2^ 2^ 1^ ."

BUILT_IN = {
    "maze": "gamma=0.9 / S . . . / . . -1 . / . . . . / . . . +1",
    "sutton-barto": f"{_SHORTEST_PATH} / T... / .... / .... / ...T",
    "russell-norvig": "gamma=1 slip=0.2 step-reward=-0.04 / . . . +1 / . # . -1 / S . . .",
    "frozen-lake": f"{_LAKE} / SFFF / FHFH / FFFH / HFFG",
    "frozen-lake-8x8": f"{_LAKE} / SFFFFFFF / FFFFFFFF / FFFHFFFF / FFFFFHFF"
    " / FFFHFFFF / FHHFFFHF / FHFFHFHF / FFFHFFFG",
    "cliff": f"{_SHORTEST_PATH} / ............ / ............ / ............ / SCCCCCCCCCCT",
    "teleport": "gamma=0.9 bump-reward=-1"
    " / . A:+10 . B:+5 . / . . . . . / . . . B' . / . . . . . / . A' . . .",
    "windy": " / ".join(
        [_SHORTEST_PATH, *[_WINDY_ROW] * 3, "S . . 1^ 1^ 1^ 2^ T 1^ .", *[_WINDY_ROW] * 3]
    ),
    "random-walk": f"{_CORRIDOR} / T . . S . . +1",
    "random-walk-19": f"{_CORRIDOR} / -1 . . . . . . . . . S . . . . . . . . . +1",
}

MAZE_FIRST_POLICY = "vvvv / vv.v / vvvv / vv>."
"""Where the lesson begins policy iteration."""
