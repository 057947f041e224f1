"""Draw the pictures in docs/figures again."""

import shutil
import tempfile
from pathlib import Path

from terminal_picture import draw, screen_of

import grid
import selfplay

FIGURES = Path(__file__).parents[1] / "docs" / "figures"


def draw_play() -> None:
    """The ends of two real games."""

    def between(lines: list, first: str, last: str) -> list:
        end = max(row for row, line in enumerate(lines) if line.plain.startswith(last))
        start = max(row for row, line in enumerate(lines[:end]) if line.plain.startswith(first))
        return lines[start : end + 1]

    small = screen_of("play", "--seed", "0", typed="1\n2\nhint\n4\n")
    large = screen_of("play", "--game", "connect-four", "--seed", "0", typed="4\n4\n3\n5\n")
    screens = [
        between(small, "Your move (X): hint", "You lost"),
        between(large, "Your move (X): 5", "Your move")[1:],
    ]
    draw(screens, FIGURES / "play.png")


def main() -> None:
    draw_play()
    grid.plot(grid.solve("maze"), FIGURES / "maze.png", force=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        selfplay.league(out=folder / "league")
        shutil.copy(folder / "league" / "learning-curves.png", FIGURES / "league.png")
        selfplay.predict("sutton-barto", out=folder / "predict")
        selfplay.compare(world="cliff", out=folder / "cliff")
        selfplay.compare(["sarsa", "afterstate-sarsa"], out=folder / "afterstates")
        for name in ("predict", "cliff", "afterstates"):
            shutil.copy(folder / name / "curves.png", FIGURES / f"{name}.png")


if __name__ == "__main__":
    main()
