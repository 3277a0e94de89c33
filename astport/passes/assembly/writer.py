"""Spells PTX operands and calls as C++. An operand of the asm statement stays `%0`."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Sequence

from astport.passes.assembly import forms
from astport.passes.assembly.forms import Opcode
from astport.passes.assembly.parser import (
    Argument,
    Negated,
    Number,
    Operand,
    Register,
    Results,
    Symbol,
    Untranslatable,
    Vector,
)

PREFIX = "ptx_"
_INDEXES = {"%tid": "threadIdx", "%ntid": "blockDim", "%ctaid": "blockIdx", "%nctaid": "gridDim"}
_SPECIAL = re.compile(
    r"%(laneid|n?warpid|smid|lanemask_(eq|lt|le|gt|ge)|clock(64|_hi)?|globaltimer(_lo|_hi)?)"
)


class Unsupported(Exception):
    """This form of the instruction has no C++."""


class Writer:
    def __init__(self) -> None:
        self.headers: set[str] = set()
        self.special_registers: set[str] = set()

    def call(self, header: str, function: str, *arguments: str) -> str:
        self.headers.add(header)
        return f"astport::ptx::{function}({', '.join(arguments)})"

    def instruction(self, opcode: Opcode, inputs: Sequence[str], *extra: str, suffix: str = "") -> str:
        """The call for a row of the table of forms."""
        form = forms.forms().get(opcode)
        if form is None or form.inputs != len(inputs):
            raise Unsupported
        return self.call(form.header, form.function + suffix, *inputs, *extra)

    def values(self, operands: Sequence[Operand], opcode: Opcode) -> list[str]:
        is_double = opcode.types[-1:] in (("f64",), ("b64",))
        return [self.value(operand, is_double=is_double) for operand in operands]

    def value(self, operand: Operand, *, is_double: bool = False) -> str:
        match operand:
            case Argument(index):
                return f"%{index}"
            case Register(name):
                return PREFIX + name
            case Number(int(value), hexadecimal):
                return f"{value % (1 << 64):#x}" if hexadecimal or value == -(1 << 63) else str(value)
            case Number(value):
                return _floating(value, is_double)
            case Negated(predicate):
                return self.call(forms.REGISTER, "not_pred", self.value(predicate))
            case Symbol(name):
                return self._special(name)
        raise Unsupported

    def assign(self, destination: Operand, value: str) -> str:
        if isinstance(destination, Vector | Results):
            return f"{self.call(forms.REGISTER, 'tie', *map(self._place, destination.items))} = {value}"
        return value if destination == Symbol("_") else f"{self._place(destination)} = {value}"

    def _place(self, destination: Operand) -> str:
        if destination == Symbol("_"):
            return self.call(forms.REGISTER, "Register")
        if isinstance(destination, Symbol):
            raise _undeclared(destination.name)
        if not isinstance(destination, Argument | Register):
            raise Unsupported
        return self.value(destination)

    def _special(self, name: str) -> str:
        stem, _, axis = name.partition(".")
        if stem in _INDEXES and axis in ("x", "y", "z"):
            return f"unsigned({_INDEXES[stem]}.{axis})"
        if name == "WARP_SZ":
            return "32"
        if not _SPECIAL.fullmatch(name):
            raise _undeclared(name)
        self.special_registers.add(name)
        return self.call(forms.THREADS, name[1:])


def _undeclared(name: str) -> Untranslatable:
    message = f"`{name}` is neither declared in this asm statement nor a special register that AMD has"
    return Untranslatable(message, name if name.startswith("%") else "")


def _floating(value: float, is_double: bool) -> str:
    """A literal with exactly these bits."""
    if is_double:
        return repr(value) if math.isfinite(value) else f"0x{struct.pack('>d', value).hex()}"
    try:
        packed = struct.pack(">f", value)
    except OverflowError:
        packed = struct.pack(">f", math.copysign(math.inf, value))
    (single,) = struct.unpack(">f", packed)
    return f"{float(f'{single:.9g}')!r}f" if math.isfinite(single) else f"0x{packed.hex()}"
