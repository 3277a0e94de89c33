"""Repairs what nvcc accepts and clang rejects."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from astport.model import Edit, Fix, Span, insert, replace
from astport.passes.base import RUNTIME, Output, Pass, Settled
from astport.semantics.narrowing import Narrowing
from astport.semantics.templates import after_template_heads, is_generic
from astport.semantics.view import View
from astport.text import Source, is_identifier
from astport.text.facts import Diagnostic, MissingSpaces
from astport.text.statements import Statements
from astport.text.tokens import is_string

_AFTER_A_QUOTE = re.compile(rb'"[A-Za-z_]')
_SPECIFIERS = tuple(
    b"extern static const constexpr volatile __shared__ __device__ __constant__ __managed__".split()
)
_STANDARD_SUFFIXES = (b"s", b"sv")
_PREDEFINED_STRINGS = (b"__FILE__", b"__DATE__", b"__TIME__", b"__VERSION__")


def run(view: View) -> Iterator[Output]:
    source = view.source
    if {"cuda", "c++"}.isdisjoint(view.setting.languages):
        return
    yield from _registers(source)
    yield from _glued_literals(view)
    yield from _late_alignments(source)
    yield from _missing_spaces(view)
    narrowing = Narrowing(view)
    for offset in dict.fromkeys(error.offset for error in view.facts.all(Diagnostic)):
        token = source.token_at(offset)
        errors = view.facts.at(Diagnostic, offset)
        repairs = (repair for error in errors for known, repair in _REPAIRS if known.search(error.message))
        repair = next(repairs, None)
        if fix := (repair(view, token) if repair else narrowing.cast(token, errors)):
            yield fix
            yield Settled(Span(offset, offset + 1))


def _registers(source: Source) -> Iterator[Fix]:
    for token in source.find(b"register"):
        if source.is_compiled(token) and not _is_pinned(source, token):
            yield Fix("C++17 has no `register`", (source.removal(token),))


def _is_pinned(source: Source, token: int) -> bool:
    """`register int x asm("r1")` names a register, and clang accepts that."""
    while is_identifier(word := source.words[token]) or word == b"*":
        if word in (b"asm", b"__asm__"):
            return True
        token += 1
    return False


def _glued_literals(view: View) -> Iterator[Output]:
    source = view.source
    for found in _AFTER_A_QUOTE.finditer(source.text):
        token = source.token_at(found.start() + 1)
        word, literal = source.words[token], source.words[token - 1]
        if source.gaps[token] or source.end(token - 1) != found.start() + 1 or not is_string(literal):
            continue
        is_suffix = (word.startswith(b"_") or word in _STANDARD_SUFFIXES) and not (
            word in view.macros.by_name or word in _PREDEFINED_STRINGS
        )
        if not is_suffix and source.words[token - 2] != b"operator":
            offset = source.starts[token]
            yield Fix("clang reads a name that touches a string as its suffix", (insert(offset, b" "),))
            yield Settled(Span(offset, offset + 1))


def _late_alignments(source: Source) -> Iterator[Output]:
    for token in source.find(b"alignas"):
        first = token
        while source.before(first) in _SPECIFIERS and source.words[first - 1] in _SPECIFIERS:
            first -= 1
        if first < token and (closing := source.partner(token + 1)):
            moved = range(first, token)
            edits = (source.removal(moved), insert(source.end(closing), b" " + b" ".join(source.run(moved))))
            yield Fix("clang wants `alignas` ahead of the other specifiers", edits)
            yield Settled(source.span(token))


def _missing_spaces(view: View) -> Iterator[Fix]:
    source = view.source
    for offset in dict.fromkeys(each.offset for each in view.facts.all(MissingSpaces)):
        missing = {space for each in view.facts.at(MissingSpaces, offset) for space in each.spaces}
        spaces = " ".join(sorted(missing, reverse=True))
        start = source.starts[after_template_heads(source, source.token_at(offset))]
        # A plain C++ unit that shares this file gets the qualifiers, as empty macros, from the header.
        needs = () if view.setting.languages == ("cuda",) else (RUNTIME,)
        reason = f"clang needs `{spaces}` on every declaration of a function"
        yield Fix(reason, (insert(start, f"{spaces} ".encode()),), needs)


def _add_keyword(keyword: str) -> Callable[[View, int], Fix]:
    def repair(view: View, token: int) -> Fix:
        edit = insert(view.source.starts[token], f"{keyword} ".encode())
        return Fix(f"a dependent name needs `{keyword}`", (edit,))

    return repair


def _drop_template(view: View, token: int) -> Fix | None:
    source = view.source
    if source.words[token - 1] != b"template":
        return None
    return Fix("`template` must be followed by template arguments", (source.removal(token - 1),))


def _drop_qualifier(view: View, token: int) -> Fix | None:
    source = view.source
    if source.words[token - 1] != b"::" or not is_identifier(source.words[token - 2]):
        return None
    edit = Edit(source.starts[token - 2], source.starts[token], b"")
    return Fix("a member is not qualified inside its class", (edit,))


def _drop_pragma(view: View, token: int) -> Fix | None:
    source = view.source
    line = source.directive_at(token) or source.directive_at(token - 1)
    if line is None or source.run(line.tokens[1:3]) != [b"pragma", b"unroll"]:
        return None
    if token in line.tokens and source.words[token] != b"-":
        return None  # the count may be good in another instantiation
    return Fix("nvcc ignores this `#pragma unroll`, and clang rejects it", (replace(line.span, b""),))


def _compare_with_null(view: View, token: int) -> Fix | None:
    source = view.source
    equality = {b">": b"!=", b"<=": b"=="}.get(source.words[token])
    if equality is None or source.words[token + 1] not in (b"0", b"NULL") or is_generic(view, token):
        return None
    return Fix("a pointer is only equal or unequal to null", (replace(source.span(token), equality),))


def _drop_extern(view: View, token: int) -> Fix | None:
    source = view.source
    found = [each for each in Statements(source).around(token) if source.words[each] == b"extern"]
    reason = "nvcc takes `extern __shared__` with a size as a definition"
    return Fix(reason, (source.removal(found[0]),)) if found else None


def _skip_constructor(view: View, name: int) -> Fix | None:
    """`__shared__ T a[4];` becomes a reference into storage whose constructor does nothing."""
    source = view.source
    statement, scope = Statements(source).around(name), source.scope_at(name)
    words = source.run(statement)
    if b"__shared__" not in words or scope is None or source.words[statement.stop] != b";":
        return None
    first = statement.start + words.index(b"__shared__") + 1
    if source.words[first] in (b"__align__", b"alignas"):
        first = (source.partner(first + 1) or first) + 1
    has_stand_in = any(view.use_at[each].symbol.compat for each in statement if each in view.use_at)
    is_plain = {b"=", b"static", b"volatile"}.isdisjoint(source.run(range(first, statement.stop)))
    if has_stand_in or not is_plain or len(source.split(range(first, statement.stop))) > 1:
        return None
    word = source.words[name]
    if _may_be_copied(source, word, range(name, scope.stop)):
        return None
    storage = word + b"_storage"
    edits = (
        insert(source.starts[first], b"astport::uninitialized<"),
        Edit(source.end(name - 1), source.end(name), b""),
        insert(source.starts[statement.stop], b"> %s; auto& %s = %s.value" % (storage, word, storage)),
    )
    return Fix("nvcc runs no constructor for a `__shared__` variable", edits, ("memory/uninitialized.h",))


def _may_be_copied(source: Source, word: bytes, tokens: range) -> bool:
    """A lambda that captures by value would copy what a reference refers to, and shares a static."""
    for opening in tokens:
        if (
            source.words[opening : opening + 2] == [b"[", b"="]
            and b"{" in source.words[opening : tokens.stop]
        ):
            body = source.words.index(b"{", opening)
            if word in source.words[body : source.partner(body)]:
                return True
    return False


def _name_the_pair(view: View, token: int) -> Fix | None:
    source = view.source
    if source.words[token : token + 2] != [b"=", b"{"]:
        return None
    errors = view.facts.at(Diagnostic, source.starts[token])
    kinds = {"bfloat" in error.message for error in errors}
    if len(kinds) > 1:
        return None
    name = b"__hip_bfloat162" if kinds.pop() else b"__half2"
    return Fix("clang cannot tell a pair in braces from a raw one", (insert(source.starts[token + 1], name),))


_REPAIRS: list[tuple[re.Pattern[str], Callable[[View, int], Fix | None]]] = [
    (re.compile(r"^(use|missing) 'template' keyword"), _add_keyword("template")),
    (re.compile(r"^missing 'typename' prior to"), _add_keyword("typename")),
    (re.compile(r"after a name prefixed by the template keyword"), _drop_template),
    (re.compile(r"^extra qualification on member"), _drop_qualifier),
    (re.compile(r"to follow '#pragma unroll'|^invalid value '-\d+'; must be positive"), _drop_pragma),
    (re.compile(r"^ordered comparison between pointer and zero"), _compare_with_null),
    (re.compile(r"^__shared__ variable '\w+' cannot be 'extern'"), _drop_extern),
    (re.compile(r"^initialization is not supported for __shared__"), _skip_constructor),
    (re.compile(r"operator '=' is ambiguous .*'(__half2|__nv_bfloat162)'\)? and 'void'"), _name_the_pair),
]

PASS = Pass("dialect", "Repairs what nvcc accepts and clang rejects", run)
