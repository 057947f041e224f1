"""The defaults of earlier releases that their sweeps did not store, and must resume with."""

from dataclasses import replace
from typing import Any

from selfplay.exact.graph import enumerate_game
from selfplay.game.rules import TIC_TAC_TOE, Game
from selfplay.learning.settings import Settings
from selfplay.training.final_sweep import sweep_length
from selfplay.training.presets import Presets
from selfplay.training.world import World

_SMALL = Settings(1_000_000, "visits:3", 0.01, 1.0, 1, False, True, 6, 1.0, 0.2, 0.2)
_NAMED = {
    "textbook": Settings(100_000, 0.1, "1:0.01", 0.9),
    "quick": replace(_SMALL, episodes=10_000, alpha=0.7, epsilon=0.0, afterstates=True),
}
_MEDIUM = replace(_SMALL, episodes=5_000_000, random_openings=9)
_LARGE = Settings(4_000_000, "0.6:0.05", "0.01:0@500000", 1.0, 1, False, True, 0, -0.4, 0.2, 0.2)


class FirstReleasePresets(Presets):
    recorded_though_idle = ("o_noise", "x_noise")

    def settings(self, preset: str, task: Game | World, patterns: bool) -> Settings:
        if patterns or preset == "strong":
            return super().settings(preset, task, patterns)
        if isinstance(task, World):
            if task.followed is None:
                return Settings(10_000, "0.2:0.02:exp", 0.1, task.gamma)
            return Settings(10_000, "0.05:0.001:exp", 0.0, task.gamma)
        by_size = _SMALL if task.cells <= 9 else _MEDIUM if task.cells <= 12 else _LARGE
        if task == TIC_TAC_TOE:
            by_size = replace(_SMALL, o_noise=0.85, x_noise=0.3)
        return replace(_NAMED.get(preset, by_size), exploiter=task.cells > 9)


class SecondReleasePresets(Presets):
    def decide_on_sweep(
        self, settings: Settings, task: Game | World, given: dict[str, Any], compared: bool
    ) -> Settings:
        """Release 0.2.0 swept wherever the budget had room, and took the sweep out of it."""
        if not settings.final_sweep or not isinstance(task, Game):
            return settings
        moves, total = enumerate_game(task, settings.symmetry).moves, settings.episodes
        if "episodes" not in given:
            total += moves
        elif "final_sweep" not in given and total <= moves:
            return replace(settings, final_sweep=False)
        return replace(settings, episodes=total - sweep_length(task, settings))
