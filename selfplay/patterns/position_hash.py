"""Where a search keeps what it knows about a position."""

from grid._support.jit import inlined


@inlined
def hash_of(x_marks: int, o_marks: int, rows: int) -> int:
    """One of `rows`, which is a power of 2. Multiplying stirs all marks into the top bits."""
    stirred = (x_marks ^ x_marks >> 29) * 0x2545F4914F6CDD1D + (
        o_marks ^ o_marks >> 31
    ) * 0x5851F42D4C957F2D
    return stirred >> 38 & (rows - 1)
