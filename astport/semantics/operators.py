"""CUDA's vector types have no operators and HIP's have. This makes a project's own ones win."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from astport.model import Finding, Fix, codes, insert
from astport.semantics.twins import translated
from astport.semantics.uses import qualified_run
from astport.semantics.view import View
from astport.text import is_identifier
from astport.text.facts import Category, Operator, Type
from astport.text.vectors import COMPONENTS, VECTORS

HEADER = "language/preferred_overloads.h"
PREFERRED = b"ASTPORT_PREFERRED"
_ADDED = (b"ASTPORT_ANY_SCALAR", b"ASTPORT_OPERATOR")
_ARITHMETIC = (b"+", b"-", b"*", b"/", b"%", b"^", b"|", b"&", b"<<", b">>")
_COMPOUND = tuple(symbol + b"=" for symbol in _ARITHMETIC)
_BINARY = (*_ARITHMETIC, *_COMPOUND, b"==", b"!=")
_STEPS = (b"++", b"--")
_TEMPLATE_PARAMETER = re.compile(r"type-parameter-\d+-(\d+)")
_SCALARS = (Category.INTEGER, Category.FLOATING)


class _Declared(NamedTuple):
    keyword: int
    symbol: bytes  # in a macro, perhaps a parameter
    parameters: list[range]
    last: int  # the `}` of its body, or its `;`
    takes_more: bool  # a declaration of ours can follow it, and none does yet
    seen: list[Operator]


class Operators:
    def __init__(self, view: View) -> None:
        self._view = view
        self._source = view.source

    def repairs(self) -> Iterator[Fix | Finding]:
        declared = [each for token in self._source.find(b"operator") if (each := self._read(token))]
        scalars = defaultdict(set)
        for each in declared:
            for shape, scalar in filter(None, (_with_scalar(each, seen) for seen in each.seen)):
                scalars[shape].add(scalar)
        for each in declared:
            template = next(filter(_is_template, each.seen), None)
            if template and each.symbol in _BINARY:
                yield from self._instantiate(each, template)
                continue
            yield from self._prefer(each)
            shapes = [_with_scalar(each, seen) for seen in each.seen]
            # Among overloads for several scalars, CUDA too accepts little but an exact match.
            if shapes and all(found and len(scalars[found[0]]) == 1 for found in shapes):
                yield from self._accept_any_scalar(each)

    def _read(self, keyword: int) -> _Declared | None:
        source = self._source
        offset = source.starts[keyword]
        if b"(" not in source.words[keyword + 2 : keyword + 5] or self._view.platforms.amd_only(offset):
            return None
        opening = source.words.index(b"(", keyword + 2)
        parameters, last = source.arguments(opening), source.partner(opening)
        seen = self._view.facts.at(Operator, offset)
        if not parameters or last is None or any(len(each.operands) != len(parameters) for each in seen):
            return None
        while source.words[last] not in (b"{", b";", b""):
            last += 1
        last = source.across(last, b"{")
        # Nothing can follow a declaration whose end is left to a macro's user.
        is_whole = source.words[last] in (b"}", b";") and source.macro_at(last) == source.macro_at(keyword)
        takes_more = is_whole and not source.words[last + 1].startswith(_ADDED)
        symbol = b"".join(source.words[keyword + 1 : opening])
        return _Declared(keyword, symbol, parameters, last, takes_more, seen)

    def _prefer(self, declared: _Declared) -> Iterator[Fix]:
        """Where HIP's operator is just as good a match, the call would be ambiguous."""
        source = self._source
        start = qualified_run(source, declared.keyword).start
        signatures = [[each.canonical for each in seen.operands] for seen in declared.seen] or [
            [self._plain_type(parameter) for parameter in declared.parameters]
        ]
        if source.words[start - 1] != PREFERRED and any(_ties(declared.symbol, each) for each in signatures):
            edit = insert(source.starts[start], b" " * (not source.gaps[start]) + PREFERRED + b" ")
            yield Fix("HIP has this operator too", (edit,), (HEADER,), typed=bool(declared.seen))

    def _accept_any_scalar(self, declared: _Declared) -> Iterator[Fix]:
        """HIP's templates take any scalar, so they would win `v + 1` from `operator+(float2, float)`."""
        source = self._source
        sides = {seen.operands[0].category in _SCALARS for seen in declared.seen}
        if len(sides) > 1 or not declared.takes_more or not all(seen.is_first for seen in declared.seen):
            return
        on_left = sides.pop()
        is_hips_too = all(
            (vector := VECTORS[seen.operands[on_left].canonical]).element
            == seen.operands[not on_left].canonical
            and self._is_element_wise(declared, vector.rank)
            for seen in declared.seen
        )
        if not is_hips_too:
            types = b", ".join(map(self._ported_type, declared.parameters))
            macro = b"ASTPORT_ANY_SCALAR_" + (b"LEFT" if on_left else b"RIGHT")
            edit = insert(source.end(declared.last), b" %s(%s, %s)" % (macro, declared.symbol, types))
            yield Fix("HIP's operator would take the calls with another type of scalar", (edit,), (HEADER,))

    def _instantiate(self, declared: _Declared, template: Operator) -> Iterator[Fix | Finding]:
        """A template for any type loses to HIP's operators. A plain one for each of its uses does not."""
        source = self._source
        instances = [seen.operands for seen in declared.seen if not _is_template(seen)]
        is_for_vectors = b". x" in b" ".join(source.words[declared.keyword : declared.last])
        if (
            not instances
            and is_for_vectors
            and not any(self._is_element_wise(declared, n) for n in (2, 3, 4))
        ):
            name = f"operator{declared.symbol.decode()}"
            message = f"on `float2` and its kin, HIP's element-wise `{name}` would win over this template"
            yield source.finding(codes.OPERATOR_LOSES, source.span(declared.keyword), name, message)
        lines = sorted({_instance(declared.symbol.decode(), template.operands, each) for each in instances})
        if any(lines) and template.is_first and declared.takes_more:
            edit = insert(source.end(declared.last), "".join(lines).encode())
            yield Fix("HIP's operator would win over a template", (edit,), (HEADER,))

    def _is_element_wise(self, declared: _Declared, rank: int) -> bool:
        """Whether the body only applies the operator to each component, as HIP's does."""
        source = self._source
        left, right = (re.escape(source.words[each[-1]]) for each in declared.parameters)
        symbol = re.escape(declared.symbol)
        steps = []
        for component in COMPONENTS[:rank]:
            first, second = (name + rb"(?:\." + component + b")?" for name in (left, right))
            swapped = b"|" + second + symbol + first if declared.symbol in (b"+", b"*") else b""
            steps.append(b"(?:" + first + symbol + second + swapped + b")")
        if declared.symbol in _COMPOUND:
            pattern = b";".join(steps) + rb";(?:return" + left + b";)?"
        else:
            pattern = rb"return\w*[({]" + b",".join(steps) + rb"[)}];"
        opening = source.partner(declared.last) if source.words[declared.last] == b"}" else None
        return bool(opening and re.fullmatch(pattern, b"".join(source.words[opening + 1 : declared.last])))

    def _type_of(self, parameter: range) -> range:
        """A parameter less its name."""
        words = [word for word in self._source.run(parameter) if word not in (b"const", b"volatile")]
        is_named = len(words) > 1 and is_identifier(words[-1]) and words[-2] != b"::"
        ends_a_type = words[-1:] in ([b"int"], [b"long"], [b"short"], [b"char"])
        return parameter[:-1] if is_named and not ends_a_type else parameter

    def _ported_type(self, parameter: range) -> bytes:
        """On one line, without comments, and with HIP's names."""
        source = self._source
        words = (b" " * bool(source.gaps[token]) + source.words[token] for token in self._type_of(parameter))
        text = b"".join(words).strip().decode("latin-1")
        return (translated(self._view.catalog, text) or text).encode("latin-1")

    def _plain_type(self, parameter: range) -> str:
        words = self._source.run(self._type_of(parameter))
        return b" ".join(word for word in words if word not in (b"const", b"&")).decode("latin-1")


def _is_template(seen: Operator) -> bool:
    """Whether it takes any type, with at most a scalar beside it."""
    others = [each for each in seen.operands if not _TEMPLATE_PARAMETER.fullmatch(each.canonical)]
    return len(seen.operands) == 2 and len(others) < 2 and all(each.category in _SCALARS for each in others)


def _instance(symbol: str, template: Sequence[Type], operands: Sequence[Type]) -> str:
    """The text that makes one use of a template win. Empty unless it is for vectors and scalars."""
    others = [each for each in operands if each.category not in _SCALARS]
    if not others or not all(each.canonical in VECTORS for each in others):
        return ""
    left, right = (each.canonical for each in operands)
    deduced = [_TEMPLATE_PARAMETER.fullmatch(each.canonical) for each in template]
    first = next(
        (each for each, found in zip((left, right), deduced, strict=True) if found and found[1] == "0"), None
    )
    if first is None:
        return ""
    left += "&" * (symbol.encode() in _COMPOUND)
    text = f" ASTPORT_OPERATOR({symbol}, {first}, {left}, {right})"
    if not all(deduced):
        text += f" ASTPORT_ANY_SCALAR_{'RIGHT' if deduced[0] else 'LEFT'}({symbol}, {left}, {right})"
    return text


def _ties(symbol: bytes, operands: list[str]) -> bool:
    if not operands or operands[0] not in VECTORS:
        return False
    is_any = is_identifier(symbol) or b"##" in symbol
    if symbol in _STEPS or len(operands) == 1:
        return symbol in _STEPS
    if symbol in _COMPOUND and _TEMPLATE_PARAMETER.fullmatch(operands[1]):
        return True
    return operands[0] == operands[1] and (is_any or symbol in (b"*", b"/", *_COMPOUND))


def _with_scalar(declared: _Declared, seen: Operator) -> tuple[tuple[object, ...], str] | None:
    """For an operator on a vector and a scalar: what it shares with its overloads, and the scalar's type."""
    symbol = declared.symbol
    if len(seen.operands) == 2 and (symbol in _BINARY or is_identifier(symbol)):
        for side in (1,) if symbol in _COMPOUND else (0, 1):
            scalar, vector = seen.operands[side], seen.operands[1 - side]
            if scalar.category in _SCALARS and vector.canonical in VECTORS:
                return (symbol, side, vector.canonical), scalar.canonical
    return None
