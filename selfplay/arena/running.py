"""Running a league for a user: progress, threads, Ctrl-C, and files that are never lost."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grid.common.errors import InputError
from grid.common.files import check_output
from grid.common.terminal import progress_bar
from selfplay.arena.checkpoint import restore_checkpoint, save_checkpoint, saved_options
from selfplay.arena.league import League
from selfplay.arena.plan import Plan
from selfplay.learning.settings import plain
from selfplay.parallel import Interrupted, count_workers, deferred_interrupt, thread_pool
from selfplay.storage.agent_file import save
from selfplay.user_code import is_function_reference

CHECKPOINT_SECONDS = 20.0


@dataclass(frozen=True)
class Destination:
    """Where a run saves. Its checkpoint exists from before the first game until all is saved, so
    it also keeps a second run from taking the same names."""

    checkpoint: Path
    force: bool
    resume: bool

    @property
    def resuming(self) -> bool:
        return self.resume and self.checkpoint.exists()

    @property
    def may_replace(self) -> bool:
        return self.force or self.resuming

    def with_saved_options(self, options: dict[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in options.items() if value is not None}
        saved = saved_options(self.checkpoint) if self.resuming else {}
        return _storable(saved) | given

    def check(self, paths: list[Path]) -> None:
        if self.checkpoint.exists() and not self.may_replace:
            raise InputError(
                f"{self.checkpoint} belongs to a run that is still going or was interrupted; "
                "continue it with --resume, or start afresh with --force"
            )
        for path in paths:
            if self.resume and not self.may_replace and path.exists():
                raise InputError(f"there is nothing to resume: {path} is from a finished run")
            check_output(path, self.may_replace)


def run_league(
    plan: Plan,
    destination: Destination | None,
    agent_paths: list[Path],
    options: dict[str, Any],
    progress: bool,
    workers: int | None = None,
    traced_episode: int | None = None,
) -> League:
    """Play the league to its end and save its agents. On Ctrl-C, save them and a checkpoint."""
    workers = min(count_workers(workers), len(plan.learners))
    with deferred_interrupt() as interrupt, thread_pool(workers) as pool:
        league = League(plan, traced_episode)

        def checkpoint(force: bool = True) -> None:
            if destination:
                save_checkpoint(league, _storable(options), destination.checkpoint, force)

        if destination and destination.resuming:
            restore_checkpoint(league, destination.checkpoint)
        elif destination:
            checkpoint(destination.force)

        saved_round, saved_at = league.round, time.monotonic()
        try:
            with progress_bar(plan.episodes, "episode", progress, league.episodes) as bar:
                while not league.finished and not interrupt.is_set():
                    league.play_round(pool.map if workers > 1 else map)
                    bar.update(league.episodes - bar.n)
                    if time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                        checkpoint()
                        saved_round, saved_at = league.round, time.monotonic()
        except InputError:
            if destination and saved_round == 0:
                destination.checkpoint.unlink()  # It holds nothing, and would block a retry.
            raise

        if not league.finished:
            checkpoint()
        # Stopped before the first game, there is nothing worth replacing an older agent with.
        if destination and league.episodes:
            for agent, path in zip(league.agents(), agent_paths, strict=True):
                save(agent, path, destination.may_replace)
        if not league.finished:
            raise Interrupted(f"Stopped after {league.episodes:,} of {plan.episodes:,} episodes.")
        if destination:
            destination.checkpoint.unlink(missing_ok=True)
    return league


def _storable(options: dict[str, Any]) -> dict[str, Any]:
    """Options that are plain data. Code is never named in a checkpoint, nor run from one."""

    def is_data(value: object) -> bool:
        if isinstance(value, list):
            return all(map(is_data, value))
        return isinstance(value, int | float | str) and not is_function_reference(str(value))

    return {name: plain(value) for name, value in options.items() if is_data(plain(value))}
