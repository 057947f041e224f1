"""`mcts`: Monte Carlo tree search with random playouts (UCT). It knows only the rules."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError, require_whole
from grid._support.jit import compiled_methods, inlined, kernel
from selfplay.engine.board import Board
from selfplay.engine.compiled import LOOKUPS_A_SECOND, MOST_MOVES, UNKNOWN, CompiledGame, copy_state
from selfplay.engine.game import CUT_OFF, Graph, Move, Rules
from selfplay.engine.k_in_a_row import Game
from selfplay.learning.dice import Dice, shake
from selfplay.parallel import count_workers, stop_if_abandoned, thread_pool
from selfplay.players.player import Player

USUAL_SIMULATIONS, MOST_SIMULATIONS = 1000, 1_000_000
_EXPLORATION = 1.4
_MOST_NODES = 20_000_000
_SEARCHES_FOR_ODDS = 20

_NODE = np.dtype(
    [
        ("move", np.int64),
        ("action", np.int32),  # The move's place among the legal ones.
        ("parent", np.int32),
        ("first_child", np.int32),
        ("children", np.int32),  # 0 until it is expanded.
        ("side", np.int32),  # +1 if X made the move, -1 if O did.
        ("visits", np.int32),
        ("total", np.int32),  # Of those visits' results, to X.
        ("known", np.int32),  # What perfect play pays X, or UNKNOWN.
    ]
)


class Tree(NamedTuple):
    """One thread's working space."""

    rules: Any
    nodes: Any
    states: Ints
    """Two rows, which hold the state at even and at odd plies."""
    listed: Ints
    dice: Dice


@kernel
def best_action(tree: Tree, root: Ints, simulations: int) -> int:
    nodes, used = tree.nodes, 1
    _fill(nodes[0], 0, 0, -1, 0)
    nodes[0].visits = 1
    for _ in range(simulations):
        # Go down the tree to a node that has never been visited...
        node, ply = 0, 0
        copy_state(root, tree.states[0])
        while nodes[node].visits and nodes[node].known == UNKNOWN:
            if nodes[node].children == 0:
                if used + len(tree.listed) > len(nodes):
                    break
                used += _expand(tree, node, tree.states[ply & 1], used)
            node, ply = _most_promising(nodes, nodes[node]), ply + 1
            tree.rules.advance(tree.states[~ply & 1], nodes[node].move, tree.states[ply & 1])
        # ...play at random from there, and tell the result to all the nodes on the way.
        paid = nodes[node].known if nodes[node].known != UNKNOWN else _play_out(tree, node, ply)
        is_news = nodes[node].known != UNKNOWN
        while node >= 0:
            nodes[node].visits += 1
            nodes[node].total += paid
            node = nodes[node].parent
            is_news = is_news and node >= 0 and _is_solved(nodes, nodes[node])
        if nodes[0].known != UNKNOWN:
            break
    best = nodes[1]
    for child in nodes[2 : 1 + nodes[0].children]:
        best = child if _standing(child) > _standing(best) else best
    return int(best.action)


@inlined
def _fill(node: Any, move: int, action: int, parent: int, side: int) -> None:
    node.move, node.action, node.parent, node.side = move, action, parent, side
    node.children, node.visits, node.total, node.known = 0, 0, 0, UNKNOWN


@inlined
def _expand(tree: Tree, node: int, state: Ints, first: int) -> int:
    """The children are shuffled, since of those that tie the first is chosen."""
    nodes, side = tree.nodes, 1 - 2 * tree.rules.seat_of(state)
    count: int = tree.rules.list_moves(state, tree.listed)
    for action in range(count):
        other = nodes[first + int(tree.dice.random() * (action + 1))]
        _fill(nodes[first + action], other.move, other.action, node, side)
        other.move, other.action = tree.listed[action], action
    nodes[node].first_child, nodes[node].children = first, count
    return count


@inlined
def _most_promising(nodes: Any, parent: Any) -> int:
    """The child with the greatest mean result + c √(ln N / n)."""
    best, best_bound, log_visits = 0, -math.inf, math.log(parent.visits)
    for number in range(parent.first_child, parent.first_child + parent.children):
        child = nodes[number]
        if child.visits == 0:
            return number
        bound = child.side * child.total / child.visits
        bound += _EXPLORATION * math.sqrt(log_visits / child.visits)
        bound = bound if child.known == UNKNOWN else child.side * child.known
        if bound > best_bound:
            best, best_bound = number, bound
    return best


@inlined
def _play_out(tree: Tree, node: int, first_ply: int) -> int:
    for ply in range(first_ply, first_ply + CUT_OFF):
        state = tree.states[ply & 1]
        count = tree.rules.list_moves(state, tree.listed)
        if count == 0:
            paid: int = tree.rules.paid(state)
            tree.nodes[node].known = paid if ply == first_ply else UNKNOWN
            return paid
        move = tree.listed[int(tree.dice.random() * count)]
        tree.rules.advance(state, move, tree.states[~ply & 1])
    return 0


@inlined
def _is_solved(nodes: Any, node: Any) -> bool:
    """A node's value is known once one move is known to win, or all moves are known."""
    side, best, are_all_known = nodes[node.first_child].side, -1, True
    for child in nodes[node.first_child : node.first_child + node.children]:
        are_all_known &= child.known != UNKNOWN
        best = best if child.known == UNKNOWN else max(best, side * child.known)
    node.known = side * best if best == 1 or are_all_known else UNKNOWN
    return bool(node.known != UNKNOWN)


@inlined
def _standing(child: Any) -> tuple[int, int, int]:
    """The move to play is one that is known to win; or else the most visited, unless it loses."""
    known = 0 if child.known == UNKNOWN else child.side * child.known
    return known, child.visits, child.side * child.total


@compiled_methods
class GraphRules(NamedTuple):
    """A listed game as `CompiledRules`, as far as this search needs. A state is its position."""

    first_move: Ints
    successor: Ints
    seat: Ints
    outcome: Ints

    @staticmethod
    def of(graph: Graph) -> "GraphRules":
        return GraphRules(graph.first_move, graph.successor, graph.seat, graph.outcome)

    def seat_of(self, state: Ints) -> int:
        return int(np.int64(self.seat[state[0]]))

    def list_moves(self, state: Ints, moves: Ints) -> int:
        first, last = self.first_move[state[0]], self.first_move[state[0] + 1]
        for move in range(first, last):
            moves[move - first] = move
        return int(last - first)

    def advance(self, state: Ints, move: int, after: Ints) -> None:
        after[0] = self.successor[move]

    def paid(self, state: Ints) -> int:
        return int(np.int64(self.outcome[state[0]]))


def new_tree(rules: Any, words: int, simulations: int, dice: Dice) -> Tree:
    widest = int(np.diff(rules.first_move).max()) if isinstance(rules, GraphRules) else MOST_MOVES
    # What is never written takes no memory.
    nodes = np.empty(min((1 + simulations) * widest + 1, _MOST_NODES + widest), _NODE)
    states, listed = np.zeros((2, words), np.int64), np.zeros(widest, np.int64)
    return Tree(rules, nodes.view(np.recarray), states, listed, dice)


@compiled_methods
class WithMcts(NamedTuple):
    """A learner's rivals, some of which search as they play. Has the methods of `Policies`."""

    others: Any
    simulations: Ints
    """By row; 0 for the `others`."""
    graph: GraphRules | None
    states: Any = None
    tree: Any = None

    def fill_chances(self, row: int, state: int, first: int, chances: Floats) -> None:
        if self.simulations[row] == 0:
            self.others.fill_chances(row, state, first, chances)
        else:
            chances[:] = 0.0
            chances[best_action(self.tree, self.states[state], self.simulations[row])] = 1.0

    def for_one_thread(self, task: Any, dice: Any) -> "WithMcts":
        rules = self.graph or task.rules
        states = np.arange(len(rules.seat))[:, None].copy() if self.graph else task.states
        tree = new_tree(rules, states.shape[1], int(self.simulations.max()), dice)
        return WithMcts(
            self.others.for_one_thread(task, dice), self.simulations, None, states, tree
        )


class MctsPlayer(Player):
    def __init__(self, game: Rules, simulations: int | None = None) -> None:
        self.name, self.game = f"mcts{'' if simulations is None else f'@{simulations}'}", game
        self.simulations = USUAL_SIMULATIONS if simulations is None else simulations
        require_whole("the number of simulations", self.simulations, 1, MOST_SIMULATIONS)
        plies, lookups = min(game.longest, 50), 20
        if isinstance(game, CompiledGame) and not game.enumerable:
            plies, lookups = game.effort.plies, game.effort.to_list + game.effort.to_play
        # It makes half the moves of a game, and on average has half a game to play out.
        self.seconds_a_game = self.simulations * lookups * (plies / 2) ** 2 / LOOKUPS_A_SECOND

    @property
    def has_exact_policy(self) -> bool:
        return False

    def samples_on(self, board: Board) -> bool:
        return True

    @cached_property
    def fingerprint(self) -> str:
        return self.name

    def policy(self, graph: Graph) -> Floats:
        raise InputError(f"{self.name} draws random games for each move, so it has no fixed policy")

    def probabilities(self, board: Board) -> dict[Move, float]:
        chosen = Counter(self.moves([board] * _SEARCHES_FOR_ODDS, np.random.default_rng(0)))
        return {move: chosen[move] / _SEARCHES_FOR_ODDS for move in board.legal_moves}

    def moves(self, boards: Sequence[Board], random: np.random.Generator) -> list[Move]:
        """The boards are shared among the cores. Each has its own random numbers."""
        seed, shares = random.integers(2**63), min(count_workers(None), len(boards))
        chosen: list[Move] = [None] * len(boards)

        def choose(share: int) -> None:
            rules, roots = self._rules_and_roots(boards[share::shares])
            dice = Dice.for_each_episode([int(seed)])
            tree = new_tree(rules, len(roots[0]), self.simulations, dice)
            for number, root in zip(range(share, len(boards), shares), roots, strict=True):
                stop_if_abandoned()
                with np.errstate(over="ignore"):  # Uncompiled, dice overflow.
                    action = _seeded_action(tree, root, self.simulations, number)
                chosen[number] = boards[number].legal_moves[action]

        game = self.game
        explaining = game.explaining_faults() if isinstance(game, CompiledGame) else nullcontext()
        with explaining, thread_pool(shares) as pool:
            list(pool.results(choose, range(shares)))
        return chosen

    def _rules_and_roots(self, boards: Sequence[Board]) -> tuple[Any, list[Ints]]:
        game = boards[0].game
        if isinstance(game, Game) or (isinstance(game, CompiledGame) and not game.enumerable):
            return game.compiled(), [game.words(board.key) for board in boards]
        graph = game.graph(False)
        return GraphRules.of(graph), [np.array([graph.find(board.key)]) for board in boards]


@kernel
def _seeded_action(tree: Tree, root: Ints, simulations: int, number: int) -> int:
    shake(tree.dice, tree.dice.keys, number, False)
    return best_action(tree, root, simulations)
