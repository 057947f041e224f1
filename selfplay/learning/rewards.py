"""What a game pays at its end."""

from collections.abc import Sequence
from fractions import Fraction

from grid._support.errors import InputError

MOST_REWARD = 1e6


def parse_rewards(rewards: str | Sequence[float]) -> tuple[float, float, float]:
    """What a win, a draw and a loss pay, from three numbers or from text such as `1,1/2,0`."""
    try:
        parts = rewards.split(",") if isinstance(rewards, str) else rewards
        win, draw, loss = (float(Fraction(str(part).strip())) for part in parts)
    except (TypeError, ValueError, ArithmeticError):
        raise InputError(
            f"rewards are three numbers, WIN,DRAW,LOSS, such as 1,0.5,0, not {rewards!r}"
        ) from None
    if not -MOST_REWARD <= loss < win <= MOST_REWARD or not loss <= draw <= win:
        raise InputError(
            f"rewards are WIN,DRAW,LOSS, each within ±{MOST_REWARD:,.0f}: a win must pay more "
            f"than a loss, with a draw between them, unlike {rewards!r}"
        )
    return win, draw, loss
