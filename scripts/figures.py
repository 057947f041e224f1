"""Draw the pictures in docs/figures again."""

import shutil
import tempfile
from pathlib import Path

import grid
import selfplay

FIGURES = Path(__file__).parents[1] / "docs" / "figures"


def main() -> None:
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
