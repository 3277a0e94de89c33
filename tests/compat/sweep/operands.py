"""The values that a probe is tried on, as bit patterns."""

import math
import os
import random
import struct
from functools import cache
from itertools import product

SEED = int(os.environ.get("ASTPORT_SWEEP_SEED", "1"))
ROWS = 1200
ARITY = 4
ELEMENTS = {
    "__half2": "__half", "__nv_bfloat162": "__nv_bfloat16", "float2": "float", "cuFloatComplex": "float",
    "cuComplex": "float",
}  # fmt: skip
# Each floating-point type's bits of exponent, and of fraction.
FORMATS = {"float": (8, 23), "double": (11, 52), "__half": (5, 10), "__nv_bfloat16": (8, 7)}
ORDER = "order"  # of a Bessel function: an int that a loop counts up to


def _truncated(value, exponent_bits, fraction_bits):
    """The bits of a value that is not negative, or of the largest number if it is beyond the format."""
    bias = (1 << exponent_bits - 1) - 1
    fraction, exponent = math.frexp(value)
    field = max(exponent - 1 + bias, 1) if value else 1
    steps = int(math.ldexp(fraction, exponent - (field - bias) + fraction_bits))
    return min((field - 1 << fraction_bits) + steps, (2 * bias + 1 << fraction_bits) - 1)


def _floats(draw, exponent_bits, fraction_bits):
    def bits(value):
        return _truncated(value, exponent_bits, fraction_bits)

    def signed(magnitude):
        return magnitude | draw.getrandbits(1) << exponent_bits + fraction_bits

    infinity = (1 << exponent_bits) - 1 << fraction_bits
    sizes = [0, 1, 1 << fraction_bits, infinity - 1, infinity, infinity | 1 << fraction_bits - 1]
    sizes += [bits(each) for each in (0.5, 1, 2, 2.5, 3, 1e-25, 1e22)]
    edges = [each | sign << exponent_bits + fraction_bits for each in sizes for sign in (0, 1)]
    limits = [bits(2.0**power) + step for power in (0, 7, 8, 15, 16, 31, 32, 63, 64) for step in (-1, 0, 1)]
    others = [each | sign << exponent_bits + fraction_bits for each in limits for sign in (0, 1)]
    for _ in range(150):
        # With few digits, a value or a product is on a tie of a narrower format, or just beside one.
        short = math.ldexp(draw.getrandbits(draw.choice((3, 4, 5, 9, 12, 25))) | 1, draw.randint(-30, 10))
        others.append(signed(max(bits(short) + draw.choice((-1, 0, 0, 1)), 0)))
        others.append(signed(bits(draw.uniform(0, draw.choice((1, 2, 10, 40, 200))))))
        others.append(signed(draw.randrange(infinity)))
    return edges, others


def _integers(draw):
    edges = [0, 1, 2, 3, -1, -2, 31, 32, 33, 255, 65519, 65520, 1 << 23, (1 << 24) + 1]
    edges += [(1 << power) - less for power in (15, 31, 32, 63) for less in (0, 1)] + [-(1 << 31), -(1 << 40)]
    others = [draw.randint(-1100, 1100) for _ in range(100)]
    for _ in range(150):
        others.append(draw.randrange(-1 << 63, 1 << 63) >> draw.randrange(64))
        tie = (draw.getrandbits(draw.choice((9, 12, 25))) | 1) << draw.choice((0, 18, 22, 36))
        others.append((tie + draw.choice((-1, 0, 1))) * draw.choice((-1, 1)))
    return [each % (1 << 64) for each in edges], [each % (1 << 64) for each in others]


@cache
def _pool(kind):
    """A type's edge values, and others of every size."""
    draw = random.Random(f"{SEED} {kind}")
    if kind == ORDER:
        return [-1, 0, 1, 2, 3, 5, 12, 31, 60, 127], list(range(40))
    if kind in ELEMENTS:
        shift = sum(FORMATS[ELEMENTS[kind]]) + 1
        edges, others = _pool(ELEMENTS[kind])
        low_and_high = (
            [(each, each) for each in edges],
            [(each, draw.choice(edges + others)) for each in others],
        )
        mixed = [(draw.choice(edges), draw.choice(edges)) for _ in range(200)]
        return tuple(
            [low | high << shift for low, high in each] for each in (low_and_high[0], low_and_high[1] + mixed)
        )
    return _floats(draw, *FORMATS[kind]) if kind in FORMATS else _integers(draw)


@cache
def rows(kinds):
    """ROWS rows of ARITY words. The edges of the first two operands meet in every pair."""
    draw = random.Random(f"{SEED} {kinds}")
    pools = [_pool(kind) for kind in kinds]
    starts = list(product(*(edges for edges, _ in pools[:2])))
    starts += [(each,) for each in pools[0][1]] if len(pools) == 1 else []
    found = []
    for row in [*starts, *[()] * ROWS][:ROWS]:
        rest = [draw.choice(pool[draw.random() > 0.15]) for pool in pools[len(row) :]]
        found.append([*(each % (1 << 64) for each in (*row, *rest)), *[0] * (ARITY - len(pools))])
    return found


def packed(kinds):
    return struct.pack(f"<{ROWS * ARITY}Q", *(word for row in rows(kinds) for word in row))
