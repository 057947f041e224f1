"""Running a league for a user: progress, threads, Ctrl-C, and files that are never lost."""

import gc
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from grid._support.errors import InputError
from grid._support.files import PathLike, check_output
from grid._support.terminal import progress_bar
from selfplay.errors import Interrupted
from selfplay.parallel import count_workers, deferred_interrupt, thread_pool
from selfplay.players import agent_file
from selfplay.players.agent import Agent
from selfplay.storage import read_archive, recall, require_out_to_resume, storable
from selfplay.training.checkpoint import (
    as_it_began,
    restore_checkpoint,
    save_checkpoint,
    saved_options,
)
from selfplay.training.league import League
from selfplay.training.plan import Plan
from selfplay.training.world import VERSION as WORLD_VERSION
from selfplay.training.world import WorldAgent, save_world_agent

CHECKPOINT_SECONDS = 20.0
Callback: TypeAlias = Callable[[dict[str, Any]], object]


@dataclass(frozen=True)
class Destination:
    """Where a run saves. Its checkpoint exists from before the first game until all is saved, so
    it also keeps a second run from taking the same names."""

    checkpoint: Path
    force: bool
    resuming: bool

    @staticmethod
    def at(checkpoint: PathLike | None, force: bool, resume: bool) -> "Destination | None":
        require_out_to_resume(checkpoint, resume, force)
        if not checkpoint:
            return None
        if resume and not Path(checkpoint).exists():
            raise InputError(
                f"there is nothing to resume: {checkpoint} does not exist, so that run has "
                "finished or never began. Check --out, or leave out --resume to start a new run"
            )
        return Destination(Path(checkpoint), force, resume)

    @property
    def may_replace(self) -> bool:
        return self.force or self.resuming

    def with_saved_options(self, options: dict[str, Any]) -> dict[str, Any]:
        return recall(saved_options(self.checkpoint) if self.resuming else {}, options)

    def as_it_began(self, plan: Plan, given_now: dict[str, Any]) -> Plan:
        return as_it_began(plan, given_now, self.checkpoint) if self.resuming else plan

    def check(self, paths: list[Path]) -> None:
        if self.checkpoint.exists() and not self.may_replace:
            raise InputError(
                f"{self.checkpoint} belongs to a run that is still going or was interrupted; "
                "continue it with --resume, or start afresh with --force"
            )
        for path in paths:
            check_output(path, self.may_replace)


def save(agent: Agent | WorldAgent, path: PathLike, force: bool = False) -> None:
    """Write what training returned, atomically. An existing file is replaced only with `force`."""
    if isinstance(agent, WorldAgent):
        save_world_agent(agent, path, force)
    else:
        agent_file.save(agent, path, force)


def _holds_unfinished_run(path: Path) -> bool:
    with suppress(InputError):
        return not agent_file.is_finished(path)
    with suppress(InputError), read_archive(path, "world table", WORLD_VERSION) as archive:
        return bool(archive.header["episodes"] < archive.header["settings"]["episodes"])
    return False


def _save_snapshots(league: League, agent_paths: list[Path], folder: Path) -> None:
    for agent, path in zip(league.agents(), agent_paths, strict=True):
        digits = len(str(agent.training.settings.episodes))  # So that names sort by age.
        save(agent, folder / f"{path.stem}-{agent.training.episodes:0{digits}}.npz", force=True)


@contextmanager
def run_league(
    plan: Plan,
    destination: Destination | None,
    agent_paths: list[Path],
    options: dict[str, Any],
    progress: bool,
    workers: int | None = None,
    traced_episode: int | None = None,
    snapshots: Path | None = None,
    callback: Callback | None = None,
) -> Iterator[list[Any]]:
    """Play the league, then save and yield its agents. On Ctrl-C, save them and a checkpoint.

    The run can be resumed until the caller, who may have more to save, leaves the block.
    """
    workers = count_workers(workers)

    def checkpoint(force: bool = True) -> None:
        if destination:
            save_checkpoint(league, storable(options), destination.checkpoint, force)

    with deferred_interrupt(progress) as interrupt, thread_pool(workers) as pool:
        league = League(plan, traced_episode, workers)
        if destination and destination.resuming:
            restore_checkpoint(league, destination.checkpoint)
        elif destination:
            checkpoint(destination.force)

        saved_at, holds_work = time.monotonic(), bool(destination and destination.resuming)
        with progress_bar(plan.episodes, "episode", progress, league.episodes) as bar:
            while not league.finished and not interrupt.is_set():
                try:
                    league.play_round(pool.results)
                except InputError:  # The user's rule is at fault, so a retry will be another run.
                    if destination and not holds_work:
                        destination.checkpoint.unlink()
                    raise
                bar.update(league.episodes - bar.n)
                if callback:
                    for point in league.latest_measurements():
                        callback(point)
                if snapshots and league.roster.is_historic(league.round) and not league.is_sweeping:
                    _save_snapshots(league, agent_paths, snapshots)
                if time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                    checkpoint()
                    saved_at, holds_work = time.monotonic(), True
        if not league.finished:
            checkpoint()
        agents = league.agents()
        if destination and league.episodes:
            try:
                for agent, path in zip(agents, agent_paths, strict=True):
                    # Nothing finished is replaced by something unfinished.
                    if league.finished or not path.exists() or _holds_unfinished_run(path):
                        save(agent, path, destination.may_replace)
            except InputError as error:
                with suppress(InputError):
                    checkpoint()
                raise InputError(f"{error}. Once that is put right, use --resume") from error
        if not league.finished:
            raise Interrupted(f"Stopped after {league.episodes:,} of {plan.episodes:,} episodes.")

        # Large tables would crowd what comes next, and compiling leaves garbage that holds them.
        large = league.rows.nbytes > 10**7
        del league.rows, league.members
        if large:
            gc.collect()
        yield agents
        if destination:
            destination.checkpoint.unlink(missing_ok=True)
