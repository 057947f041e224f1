"""Algorithms as entrants of a tournament: each is trained with several seeds."""

from dataclasses import replace
from itertools import islice

from grid._support.terminal import progress_bar
from selfplay.judging.entrants import Entrant
from selfplay.parallel import thread_pool
from selfplay.players.agent import Agent
from selfplay.training.league import League
from selfplay.training.plan import Plan

STAGES = {"early": 0.1, "midway": 0.5}
"""After what share of its rounds an algorithm's agents are set aside, to be ranked too."""


def train_entrants(plans: list[Plan], seeds: int, progress: bool) -> list[Entrant]:
    runs = [replace(plan, seed=plan.seed + more) for plan in plans for more in range(seeds)]
    entrants = []
    with progress_bar(len(runs), "run", progress and bool(runs)) as bar, thread_pool() as pool:
        results = pool.results(_train_in_stages, runs)
        for _ in plans:
            finished: list[Agent] = []
            by_stage: dict[str, list[Agent]] = {stage: [] for stage in STAGES}
            for agent, earlier_agents in islice(results, seeds):
                finished.append(agent)
                for stage in STAGES:
                    by_stage[stage].append(earlier_agents[stage])
                bar.update()
            name = finished[0].name
            earlier = {
                stage: (agents[0].training.episodes, Entrant(name, agents, trained=True))
                for stage, agents in by_stage.items()
            }
            entrants.append(Entrant(name, finished, trained=True, earlier=earlier))
    return entrants


def _train_in_stages(plan: Plan) -> tuple[Agent, dict[str, Agent]]:
    """The finished agent, and the agent as it stood at each stage."""
    league = League(plan)
    earlier: dict[str, Agent] = {}
    while not league.finished:
        league.play_round()
        for stage, share in STAGES.items():
            if stage not in earlier and league.round >= share * league.rounds:
                (earlier[stage],) = league.agents()
    return league.agents()[0], earlier
