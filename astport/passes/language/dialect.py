"""Repairs what nvcc accepts and clang rejects."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from astport.model import Edit, Fix, Span, insert, replace, wrap
from astport.model.plan import RUNTIME
from astport.passes.base import Claim, Instances, Output, Pass, Token, visits
from astport.passes.file import File
from astport.passes.language.host_calls import confine_call, confine_use, skip_check, tested_words
from astport.passes.language.returns import add_return
from astport.passes.language.shared_variables import drop_extern, skip_constructor
from astport.target.behaviour import BEHAVIOUR
from astport.text import Source, is_identifier, is_string
from astport.tree.nodes import Call, ClangError, ErrorKind, Function, InitList, Variable
from astport.tree.types import STANDARD_TYPES, UNKNOWN, TypeKind

_AFTER_A_QUOTE = re.compile(rb'"[A-Za-z_]')
_STANDARD_SUFFIXES = (b"s", b"sv")
_HOST_ATTRIBUTES = tuple(map(str.encode, BEHAVIOUR["dialect"]["host-attributes"]))
_PREDEFINED_STRINGS = (b"__FILE__", b"__DATE__", b"__TIME__", b"__VERSION__")


def _is_cxx(file: File) -> bool:
    return not {"cuda", "c++"}.isdisjoint(file.context.languages)


@visits(Token, "register", in_hip_paths=True)
def drop_register(file: File, token: Token) -> Iterator[Fix]:
    if _is_cxx(file) and file.source.is_compiled(token.index):
        # `register int x asm("r1")` names a register, and clang accepts that.
        starting = file.tree.starting_at(token.at)
        if not any(isinstance(each, Variable) and b"asm" in each.specifiers for each in starting):
            yield Fix("C++17 has no `register`", (file.source.removal(token.index),), is_neutral=True)


@visits(Source, in_hip_paths=True)
def space_literals(file: File, source: Source) -> Iterator[Output]:
    for found in _AFTER_A_QUOTE.finditer(source.text) if _is_cxx(file) else ():
        token = source.token_at(found.start() + 1)
        word, literal = source.words[token], source.words[token - 1]
        if source.gaps[token] or source.end(token - 1) != found.start() + 1 or not is_string(literal):
            continue
        # The language reserves the suffixes without an underscore.
        is_suffix = word.startswith(b"_") or word in _STANDARD_SUFFIXES
        is_macro = word in file.macros.by_name or word in _PREDEFINED_STRINGS
        if (is_macro or not is_suffix) and source.words[token - 2] != b"operator":
            yield Fix(
                "clang reads a name that touches a string as its suffix",
                (insert(source.starts[token], b" "),),
                is_neutral=True,
            )
            yield Claim(source.span(token), only_errors=True)


@visits(Source)
def offer_attributes(file: File, source: Source) -> Iterator[Fix]:
    """For a file that a host compiler reads, outside the branches that it keeps for nvcc."""
    is_for_host = not {"c", "c++"}.isdisjoint(file.context.languages)
    for token in source.find(*_HOST_ATTRIBUTES) if is_for_host else ():
        word, tested = source.words[token], tested_words(source, source.starts[token])
        if b"__CUDACC__" not in tested and word not in file.macros.by_name and source.is_compiled(token):
            yield Fix(f"HIP gives a host compiler no `{word.decode()}`", (), ("language/host_attributes.h",))
            return


@visits(Variable, instances=Instances.FIRST, in_hip_paths=True)
def move_alignment(file: File, variable: Variable) -> Iterator[Output]:
    written = file.tree.syntax(variable)
    alignment = written.specifiers.get(b"alignas") if written and _is_cxx(file) else None
    if (
        written
        and alignment
        and written.head < alignment.start < written.type_start
        and file.text(alignment).startswith(b"alignas")
    ):
        moved = file.source.within(Span(written.head, alignment.start))
        edits = (file.source.removal(moved), insert(alignment.end, b" " + b" ".join(file.source.run(moved))))
        yield Fix("clang wants `alignas` ahead of the other specifiers", edits, is_neutral=True)
        yield Claim(alignment, only_errors=True)


@visits(Source, in_hip_paths=True)
def mark_dependent_templates(file: File, source: Source) -> Iterator[Output]:
    """clang's errors do not show them all: the first keeps it from instantiating the rest."""
    for call in _template_calls(file):
        owner = next(iter(call.children[0].children), None)
        scope = None if owner else file.tree.scopes.lookup(call.name.partition(":")[0], call.at)
        kind = owner.type if owner else scope.type if scope else UNKNOWN
        if any(part.kind is TypeKind.PARAMETER for part in kind.parts()):
            yield _with_template(call.at)._replace(typed=False)
            yield Claim(call.span, only_errors=True)


@visits(ClangError, instances=Instances.MAY_DIFFER)
def repair(file: File, error: ClangError) -> Iterator[Output]:
    outputs = list(_REPAIRS[error.kind](file, error)) if error.kind in _REPAIRS and _is_cxx(file) else []
    yield from outputs
    yield from [Claim(Span(error.at, error.at + 1), only_errors=True)] if outputs else []


def _add_spaces(file: File, error: ClangError) -> Iterator[Output]:
    if written := file.tree.written(Function, error.at) or file.tree.written(Variable, error.at):
        missing = {
            space
            for each in file.tree.instances(error)
            if each.kind is error.kind
            for space in each.arguments
        }
        # A plain C++ unit that shares this file gets the qualifiers, as empty macros, from the header.
        needs = () if file.context.languages == ("cuda",) else (RUNTIME,)
        edit = insert(written.head, "".join(f"{space} " for space in sorted(missing, reverse=True)).encode())
        yield Fix(error.message, (edit,), needs)


def _add_keyword(file: File, error: ClangError) -> Iterator[Output]:
    """clang offers a fix-it for most of these. Where it does not, the error is where the name starts."""
    keyword = error.arguments[0]
    if error.fix_its:
        yield Fix(f"a dependent name needs `{keyword}`", error.fix_its, is_neutral=True)
    elif keyword == "typename":
        yield Fix("a dependent name needs `typename`", (insert(error.at, b"typename "),), is_neutral=True)
    else:
        yield from list(_add_template(file, error)) or [_with_template(error.at)]


def _add_template(file: File, error: ClangError) -> Iterator[Output]:
    """clang takes `b.get<2>(x)` for two comparisons, and complains only of the instantiation."""
    calls = (each for each in _template_calls(file) if each.span.start <= error.at <= each.at)
    if call := min(calls, key=lambda each: each.at, default=None):
        yield _with_template(call.at)
        yield Claim(call.span, only_errors=True)


def _template_calls(file: File) -> Iterator[Call]:
    """The calls in templates of a member that has template arguments, and no `template` before it."""
    source = file.source
    for call in file.tree.every(Call) if source.find(b"template") else ():
        token = source.token_at(call.at)
        is_member = call.context.is_template and source.words[token - 1] in (b".", b"->", b"::")
        if is_member and source.template_arguments(token):
            yield call


def _with_template(offset: int) -> Fix:
    return Fix("a dependent name needs `template`", (insert(offset, b"template "),), is_neutral=True)


def _drop_template(file: File, error: ClangError) -> Iterator[Output]:
    token = file.source.token_at(error.at)
    if file.source.words[token - 1] == b"template":
        yield Fix(
            "`template` must be followed by template arguments",
            (file.source.removal(token - 1),),
            is_neutral=True,
        )


def _drop_qualifier(file: File, error: ClangError) -> Iterator[Output]:
    if written := file.tree.written(Function, error.at) or file.tree.written(Variable, error.at):
        yield Fix(
            "a member is not qualified inside its class",
            (Edit(written.name_span.start, error.at, b""),),
            is_neutral=True,
        )


def _drop_pragma(file: File, error: ClangError) -> Iterator[Output]:
    source, token = file.source, file.source.token_at(error.at)
    line = source.directive_at(token) or source.directive_at(token - 1)
    # A count that is no negative number may be good in another instantiation.
    if (
        line
        and source.run(line.tokens[1:3]) == [b"pragma", b"unroll"]
        and (token not in line.tokens or source.words[token] == b"-")
    ):
        yield Fix("nvcc ignores this `#pragma unroll`, and clang rejects it", (replace(line.span, b""),))


def _drop_second_pragma(file: File, error: ClangError) -> Iterator[Output]:
    line = file.source.directive_at(file.source.token_at(error.at))
    if line and line.keyword == b"pragma":
        yield Fix("clang takes one `#pragma unroll` for a loop", (replace(line.span, b""),))


def _drop_local_space(file: File, error: ClangError) -> Iterator[Output]:
    token = file.source.token_at(error.at)
    if file.source.words[token] == b"__device__" and not file.in_macro(error.at):
        yield Fix("nvcc ignores `__device__` on a parameter", (file.source.removal(token),))


def _compare_with_null(file: File, error: ClangError) -> Iterator[Output]:
    source, token = file.source, file.source.token_at(error.at)
    equality = {b">": b"!=", b"<=": b"=="}.get(source.words[token])
    zero = file.tree.starting_at(source.starts[token + 1])
    if equality and zero and source.words[token + 1] in (b"0", b"NULL") and not file.is_generic(zero[-1]):
        yield Fix(
            "a pointer is only equal or unequal to null",
            (replace(source.span(token), equality),),
            is_neutral=True,
        )


def _name_the_pair(file: File, error: ClangError) -> Iterator[Output]:
    braces = file.tree.written(InitList, file.source.starts[file.source.token_at(error.at) + 1])
    pair = file.catalog.get(error.arguments[0])
    if (
        braces
        and pair
        and pair.hip_name
        and all(each.arguments == error.arguments for each in file.tree.instances(error))
    ):
        yield Fix(
            "clang cannot tell a pair in braces from a raw one", (insert(braces.at, pair.hip_name.encode()),)
        )


def _spell_out_narrowing(file: File, error: ClangError) -> Iterator[Output]:
    reason, targets = "braces do not narrow a value", {each.arguments for each in file.tree.instances(error)}
    for value in file.tree.starting_at(error.at) or file.tree.starting_at(
        file.source.starts[file.source.token_at(error.at) + 1]
    ):
        for holder in file.tree.ancestors(value):
            slots = holder.slots if isinstance(holder, InitList | Call) else ()
            slot = next((each for each in slots if each.start == error.at), None)
            if (
                slot is None
                or not file.macros.holding(b"{").isdisjoint(file.source.words_in(slot))
                or file.hides_commas(slot)
            ):
                continue
            if (
                isinstance(holder, InitList)
                and len(targets) == 1
                and not file.is_generic(holder)
                and _is_fixed(file, *error.arguments)
            ):
                yield Fix(
                    reason, wrap(slot, f"static_cast<{error.arguments[0]}>(".encode(), b")"), is_neutral=True
                )
            elif not isinstance(holder, Call) or _is_only_listed(file, holder, slots.index(slot)):
                yield Fix(reason, wrap(slot, b"astport::narrow(", b")"), ("language/narrowing.h",))
            return


def _is_fixed(file: File, target: str, canonical: str = "") -> bool:
    """A typedef may be out of scope, and it or a macro may mean another type in another build."""
    if canonical:
        return target.removeprefix("std::") in STANDARD_TYPES
    words = tuple(target.encode().split())
    return not any(each.body == words for group in file.macros.by_name.values() for each in group)


def _is_only_listed(file: File, call: Call, position: int) -> bool:
    """Whether a macro uses this argument only as a whole value in braces."""
    definitions = file.macros.by_name.get(call.name.encode("latin-1"), [])
    for each in definitions:
        parameters, body, brackets = each.parameters or (b"",), (b"", *each.body, b""), [b""]
        for at, word in enumerate(body):
            if word in (b"(", b"[", b"{"):
                brackets.append(word)
            elif word in (b")", b"]", b"}") and len(brackets) > 1:
                brackets.pop()
            elif is_identifier(word) and word == parameters[min(position, len(parameters) - 1)]:
                is_whole_item = body[at - 1] in (b"{", b",") and body[at + 1] in (b",", b"}")
                if brackets[-1] != b"{" or not is_whole_item:
                    return False
    return bool(definitions)


_REPAIRS: dict[ErrorKind, Callable[[File, ClangError], Iterator[Output]]] = {
    ErrorKind.MISSING_SPACES: _add_spaces,
    ErrorKind.MISSING_KEYWORD: _add_keyword,
    ErrorKind.UNCALLED_MEMBER: _add_template,
    ErrorKind.NEEDLESS_TEMPLATE: _drop_template,
    ErrorKind.EXTRA_QUALIFIER: _drop_qualifier,
    ErrorKind.BAD_UNROLL: _drop_pragma,
    ErrorKind.SECOND_UNROLL: _drop_second_pragma,
    ErrorKind.LOCAL_SPACE: _drop_local_space,
    ErrorKind.POINTER_ORDERED: _compare_with_null,
    ErrorKind.EXTERN_SHARED: drop_extern,
    ErrorKind.SHARED_CONSTRUCTOR: skip_constructor,
    ErrorKind.NO_OVERLOAD: skip_constructor,
    ErrorKind.HOST_FUNCTION: confine_use,
    ErrorKind.HOST_CALL: confine_call,
    ErrorKind.AMBIGUOUS_PAIR: _name_the_pair,
    ErrorKind.NARROWING: _spell_out_narrowing,
}

PASS = Pass(
    "dialect",
    "Repairs what nvcc accepts and clang rejects",
    (
        drop_register,
        space_literals,
        offer_attributes,
        move_alignment,
        mark_dependent_templates,
        repair,
        skip_check,
        add_return,
    ),
)
