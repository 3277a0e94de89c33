"""Says where two lists of results differ by more than both vendors' manuals allow."""

import math
import re
import struct

from support.hip import RELEASE

from .operands import ROWS, rows

# Each floating-point letter's width, and its bits of fraction.
_FLOATS = {"d": (64, 52), "f": (32, 23), "e": (16, 10), "E": (16, 7)}
_APPROXIMATE = re.compile(
    r"(h2?|__)?(a?(sin|cos|tan)h?|(sin|cos|sincos)(pi)?|atan2|exp(2|10|m1)?|log(2|10|1p)?|pow|r?cbrt|rsqrt|r?hypot"
    r"|r?norm(\dd)?|erf(c|cx|inv|cinv)?|normcdf(inv)?|[lt]gamma|cyl_bessel_i.|[jy][01n])f?(_approx)?"
)
# The errors that both vendors' manuals allow add up to about this many steps.
_STEPS = {"d": 8, "f": 8, "e": 1, "E": 1}
# Near their zeros these have an absolute error.
_ABSOLUTE = {"d": 1e-11, "f": 5e-6}


def value(letter, bits):
    if letter == "E":
        return value("f", bits << 16)
    return struct.unpack_from(f"<{letter}", bits.to_bytes(8, "little"))[0]


def steps_between(letter, a, b):
    """How many floating-point numbers apart two are: infinitely many for another sign, or a lone NaN."""
    x, y = value(letter, a), value(letter, b)
    if math.isnan(x) or math.isnan(y):
        return 0 if math.isnan(x) and math.isnan(y) else math.inf
    return math.inf if (a ^ b) >> _FLOATS[letter][0] - 1 else abs(a - b)


def differences(probe, wanted, got):
    """Each one's type letter and operands, NVIDIA's value, the port's, and the steps between those."""
    if wanted == got:
        return
    count = len(wanted[0])
    pairs = zip(*(struct.unpack(f"<{count}Q", words) for _, words in (wanted, got)), strict=True)
    for at, (a, b) in enumerate(pairs):
        if a != b and (
            steps := steps_between(letter, a, b) if (letter := wanted[0][at]) in _FLOATS else math.inf
        ):
            row = rows(probe.operands)[at * ROWS // count]
            yield letter, row[: len(probe.operands)], value(letter, a), value(letter, b), steps


def is_allowed(probe, letter, operands, wanted, got, steps):
    """Whether CUDA's manual allows the port's value."""
    name = probe.name
    if re.fullmatch("ll?(rint|round)f?", name):
        return not abs(value("f" if probe.operands == ("float",) else "d", operands[0])) < 2**63
    if letter not in _FLOATS:
        return False
    # Here the CPU that stands in for a GPU does not order the two zeros. Both GPUs do.
    if re.fullmatch("f?m(in|ax)f?|__hm(in|ax)2?_nan", name):
        return wanted == got
    if name in ("pow", "__powf") and steps > _STEPS[letter]:
        return _is_close_power(probe, letter, operands, wanted, got)
    # Near 0 libdevice overflows on the way to these. The port has the function's limit.
    if re.fullmatch("[jy]nf?", name) and 1 < operands[0] < 2**31 and abs(value(letter, operands[1])) < 1e-3:
        if name[0] == "j" and math.isnan(wanted):
            return abs(got) < 1e-7
        if (wanted, got) == (math.inf, -math.inf):
            return True
    # With clang 19 the simulator rounds a fused sum of halves twice. The GPU has an instruction for it.
    if name in ("__hfma", "__hfma2") and letter == "e" and RELEASE == "6.4":
        return steps <= 1
    if re.fullmatch("[jy][01n]f?|lgammaf?", name) and (wanted or got):
        return math.isclose(wanted, got, rel_tol=_ABSOLUTE[letter], abs_tol=_ABSOLUTE[letter])
    return bool(_APPROXIMATE.fullmatch(name)) and steps <= _STEPS[letter]


def _is_close_power(probe, letter, operands, wanted, got):
    """CUDA takes a whole power by repeated products. On the CPU, libdevice takes 2**63 and up for odd."""
    if probe.operands == ("double", "double"):
        return abs(value("d", operands[1])) >= 2**63 and abs(wanted) == abs(got)
    products = abs(value("i", operands[1])) if probe.operands[1] == "int" else 1000
    tolerance = products * 2.0 ** (1 - _FLOATS[letter][1])
    return math.isclose(wanted, got, rel_tol=tolerance, abs_tol={"d": 1e-308, "f": 1e-38}[letter])


def faults(probe, wanted, got):
    """A line for each result of the port that CUDA could not give."""
    if wanted[0] != got[0]:
        return [f"{probe.name} of {probe.operands} has the type {got[0][:4]}, not {wanted[0][:4]}"]
    return [
        f"{probe.name} of {probe.operands} {list(map(hex, operands))} gave {b}, not {a}"
        for letter, operands, a, b, steps in differences(probe, wanted, got)
        if not is_allowed(probe, letter, operands, a, b, steps)
    ]
