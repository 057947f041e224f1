"""What the words in reports mean."""

from selfplay.show.screen import say

MEANINGS = {
    "blunders": "boards on which it may throw away a sure win or a sure draw",
    "missed wins": "boards on which it may pass up a move that wins at once",
    "distinct games": "how many different games these two players can play",
    "exploitability": "how far the best possible opponent pushes its mean result (win +1, loss -1) "
    "below that of perfect play",
    "score": "what ranks go by; its mean result, with 1 for a win and 0.5 for a draw",
    "Elo": "a rating fitted to the scores; 200 points more means a score of about 0.76",
    "unbeatable": "no line of play beats it",
    "learned from episode": "when learning alone first got it what perfect play gets, for good; "
    "known only between two measurements",
    "snapshots": "frozen copies of the learners, from earlier in training",
}


def define(*words: str) -> None:
    """Words that need no explaining are passed over."""
    for word in filter(MEANINGS.get, words):
        say(f"{word}: {MEANINGS[word]}.", "dim")
