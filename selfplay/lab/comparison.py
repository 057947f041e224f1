"""What an experiment returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grid._support.shown import Shown
from grid._support.words import counted
from grid.worlds.grid_world import GridWorld
from selfplay.engine.game import Rules
from selfplay.engine.k_in_a_row import TIC_TAC_TOE
from selfplay.judging.verdicts import seat_as_json
from selfplay.lab.statistics import Difference, Measure, Outcome, Run, SeedEstimate
from selfplay.training.plan import Plan


@dataclass(frozen=True)
class Study:
    """What is asked, and how the answer is shown."""

    title: str
    train: Callable[[Plan, int], Outcome]
    """From a plan and a seed to what that run finds. It can be pickled."""
    measures: list[Measure]
    panels: dict[str, str]
    """A title for each curve that is drawn."""
    notes: list[str] = field(default_factory=list)
    world: GridWorld | None = None
    """The world on which to draw the greedy paths."""
    optimum: float | None = None
    """On a world: the start's optimal value, if all variants share a γ."""
    drawn: bool = True
    """On a board: whether perfect play draws. If not, speed is measured to the game's value."""
    game: Rules = TIC_TAC_TOE
    """On a board: the game whose moves its verdicts name."""
    migrate: Callable[[Plan, Outcome], Outcome] = lambda plan, outcome: outcome
    """Brings what an earlier release found up to date."""


def budget_in_words(plans: list[Plan]) -> str:
    *fewer, most = sorted({plan.episodes for plan in plans})
    return "up to " * bool(fewer) + counted(most, "episode")


@dataclass(frozen=True)
class Comparison(Shown, view="selfplay.show.comparison:ComparisonView"):
    study: Study
    settings: dict[str, dict[str, Any]]
    """By variant."""
    runs: list[Run]
    summary: dict[str, dict[str, SeedEstimate]]
    """By variant, then by measure."""
    differences: list[Difference]
    files: list[Path]
    swept: list[str]
    """The options of which several values were tried."""

    @property
    def seeds(self) -> int:
        return len(self.runs) // len(self.summary)

    def runs_of(self, variant: str) -> list[Run]:
        return [run for run in self.runs if run.variant == variant]


def as_json(result: Comparison) -> dict[str, Any]:
    study = result.study
    runs = [
        vars(run)
        | {"x": seat_as_json(run.x, study.game), "o": seat_as_json(run.o, study.game)}
        | ({"unbeatable_earliest": run.unbeatable_earliest} if "unbeatable" in run.curves else {})
        for run in result.runs
    ]
    about = {"study": study.title, "optimum": study.optimum, "notes": study.notes, "runs": runs}
    return vars(result) | about
