"""The headings under which `--help` lists options, in their order."""

from enum import StrEnum


class Topic(StrEnum):
    GAME = "The game"
    LEARNING = "Learning"
    EXPLORING = "Exploring"
    OPPONENTS = "Opponents and first positions"
    VALUES = "How values are kept"
    WORLD = "The grid world"
    SWEEPS = "Sweeps"
    SAMPLING = "Sampled games"
    PLAYERS = "Your own tables and functions"
    OUTPUT = "Reports and files"
