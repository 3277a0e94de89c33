"""Reduces a function's signature to what its callers depend on, in HIP's names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from astport.model import display
from astport.target.catalog import Catalog, Kind
from astport.text import is_identifier, is_string
from astport.text.tokens import Tokens
from astport.twins.functions import ATTRIBUTES, Function
from astport.twins.pairing import neutral

_NOISE = {
    *b"inline static extern constexpr explicit virtual override final noexcept register".split(),
    *b"struct class enum typename __restrict__ __restrict __forceinline__ __inline__ __noinline__".split(),
    b"__grid_constant__",
}
_QUALIFIERS = {b"const", b"volatile"}
_SIZES = {b"unsigned", b"signed", b"short", b"long"}
_BUILT_IN = {*_SIZES, *b"void bool char int float double auto".split()}
# Two names for one type, on the 64-bit Linux that ROCm runs on.
_ALIASES = {
    b"int16_t": b"short",
    b"int32_t": b"int",
    b"int64_t": b"long",
    b"uint8_t": b"unsigned char",
    b"uint16_t": b"unsigned short",
    b"uint32_t": b"unsigned",
    b"uint64_t": b"unsigned long",
    b"size_t": b"unsigned long",
    b"half": b"__half",
    b"half2": b"__half2",
}
_SPACES = (b"__global__", b"__host__", b"__device__")
_DECLARATORS = (b"*", b"&", b"&&", b"[", b"(", b"<")


class Signature(NamedTuple):
    template: tuple[str, ...]
    space: tuple[bytes, ...]  # __global__, or __device__ with or without __host__
    result: str
    parameters: tuple[str, ...]
    tail: str


class Signatures:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._twin = cache(self._find_twin)

    def of(self, code: Tokens, function: Function) -> Signature:
        head, template = function.head, []
        while code.words[head.start : head.start + 2] == [b"template", b"<"] and head:
            closing = code.closing_angle(head.start + 1) or head.start + 1
            template += code.split(range(head.start + 2, closing))
            head = range(closing + 1, head.stop)
        declared = [_without_default(code, part) for part in template]
        # Template parameters go by their position, so that renaming one is no drift.
        places = {words[-1]: b"$%d" % number for number, words in enumerate(declared) if len(words) > 1}

        def spelled(words: Sequence[bytes]) -> str:
            translated = [places.get(word) or self._twin(word) for word in words if word not in _NOISE]
            return neutral(display(b" ".join(_in_usual_order(translated))))

        specifiers = list(_without_attributes(code, head))
        space = tuple(word for word in _SPACES if word in specifiers)
        parameters = [spelled(_parameter_type(_without_default(code, part))) for part in function.parameters]
        return Signature(
            template=tuple(map(spelled, declared)),
            space=() if space == (b"__host__",) else space,
            result=spelled([word for word in specifiers if word not in _SPACES and not is_string(word)]),
            parameters=() if parameters == ["void"] else tuple(parameters),
            tail=spelled(list(_without_attributes(code, function.tail))),
        )

    def written(self, code: Tokens, function: Function) -> str:
        """The signature for a message: on one line, with CUDA's names translated."""
        tokens = range(function.head.start, function.tail.stop)
        text = b"".join(b" " * bool(code.gaps[token]) + self._twin(code.words[token]) for token in tokens)
        return re.sub(r"\( ", "(", display(text).strip())

    def _find_twin(self, word: bytes) -> bytes:
        symbol = self._catalog.get(display(word)) if is_identifier(word) else None
        if symbol and symbol.twin and symbol.kind is not Kind.FUNCTION:
            return symbol.twin.encode()
        return word


def _without_attributes(code: Tokens, tokens: range) -> Iterator[bytes]:
    skip_to = 0
    for token in tokens:
        word, following = code.words[token], code.words[token + 1]
        if token < skip_to:
            continue
        if following == b"(" and (word in ATTRIBUTES or word.isupper()):
            skip_to = (code.partner(token + 1) or token) + 1
        elif word == following == b"[":
            skip_to = (code.partner(token) or token) + 1
        else:
            yield word


def _without_default(code: Tokens, parameter: range) -> list[bytes]:
    end = next((token for token in code.top_level(parameter) if code.words[token] == b"="), parameter.stop)
    return list(_without_attributes(code, range(parameter.start, end)))


def _parameter_type(declaration: list[bytes]) -> list[bytes]:
    """Without the name, and without a `const` that only the function's own body sees."""
    words = [word for word in declaration if word not in _NOISE]
    if b"(" in words and b")" in words and b"<" not in words:
        words = _without_name(words[: words.index(b")")]) + words[words.index(b")") :]
    elif b"[" in words and b"]" in words:
        words = [*_without_name(words[: words.index(b"[")]), b"*", *words[words.index(b"]") + 1 :]]
    else:
        words = _without_name(words)
    while words[-1:] == [b"const"]:
        words.pop()
    is_value = not {b"*", b"&", b"&&"}.intersection(words[-1:]) and b"(" not in words
    return words[1:] if is_value and words[:1] == [b"const"] else words


def _without_name(words: list[bytes]) -> list[bytes]:
    *rest, last = words or [b""]
    is_name = is_identifier(last) and last not in _BUILT_IN | _QUALIFIERS and rest[-1:] != [b"::"]
    return rest if is_name and not _QUALIFIERS.issuperset(rest) else words


def _in_usual_order(words: list[bytes]) -> list[bytes]:
    """`unsigned int const*` is `const unsigned*`, and `std::int32_t` is `int`."""
    words = b" ".join(_ALIASES.get(word, word) for word in words).replace(b"std :: ", b"").split()
    end = next((at for at, word in enumerate(words) if word in _DECLARATORS), len(words))
    base = [word for word in words[:end] if word != b"int" or not _SIZES.intersection(words[:end])]
    if words[end : end + 1] == [b"<"] and b">" in words:
        after = len(words) - words[::-1].index(b">")
        if words[after : after + 1] == [b"const"]:
            base.append(words.pop(after))
    return [*sorted(base, key=lambda word: word not in _QUALIFIERS), *words[end:]]
