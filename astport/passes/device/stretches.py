"""A run of statements that a port puts into a loop of its own, and what that does to its variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from astport.model import Edit, Span, display, insert, replace, wrap
from astport.passes.file import File
from astport.target.behaviour import VECTORS
from astport.tree.nodes import Block, Declaration, Function, Loop, NameUse, Node, Variable, descendants
from astport.tree.types import Type, TypeKind


class Unportable(Exception):
    """Its message says what keeps the code from being rewritten."""


class Stretch(NamedTuple):
    statements: tuple[Node, ...]
    span: Span  # with the last semicolon

    def holds(self, node: Node) -> bool:
        return self.span.holds(node.span.start)


def stretch_of(file: File, statements: Sequence[Node]) -> Stretch:
    source = file.source
    tokens = source.within(Span(statements[0].span.start, statements[-1].span.end))
    first, stop = tokens.start, tokens.stop
    # A loop's `#pragma unroll` must stay right before it.
    while (line := source.directive_at(first - 1)) and line.keyword == b"pragma":
        first = line.tokens.start
    stop += source.words[stop] == b";" and source.words[stop - 1] != b";"
    return Stretch(tuple(statements), source.span(range(first, stop)))


def is_braced(file: File, node: Node) -> bool:
    return isinstance(node, Block) and file.source.text.startswith(b"{", node.span.start)


def check_enclosable(file: File, stretch: Stretch, forbidden: Sequence[bytes]) -> None:
    """Raises `Unportable` unless the text is whole, has none of these keywords, and is not jumped out of."""
    source = file.source
    tokens = source.within(stretch.span)
    if file.in_macro(stretch.span.start) or source.words[tokens[-1]] not in (b";", b"}"):
        raise Unportable("a macro makes up part of it")
    if any(each.keyword not in (b"pragma", b"define", b"undef") for each in source.directives_in(tokens)):
        raise Unportable("it holds a preprocessor branch")
    loops = [each.span for statement in stretch.statements for each in descendants(statement, Loop)]
    jumps = (b"break", b"continue")
    hidden, hidden_jumps = file.macros.holding(*forbidden), file.macros.holding(*jumps)
    for token in tokens:
        word = source.words[token]
        is_jump = word in jumps or word in hidden_jumps
        is_in_a_loop = is_jump and any(each.holds(source.starts[token]) for each in loops)
        if word in forbidden or word in hidden or (is_jump and not is_in_a_loop):
            raise Unportable(f"it holds `{display(word)}`")


def enclosed(
    file: File,
    stretch: Stretch,
    function: Function,
    brackets: tuple[bytes, bytes],
    pauses: Sequence[int] = (),
) -> list[Edit]:
    """Puts a stretch in a pair of brackets that make one statement of it.

    A variable moves before them if it is used after the stretch, or lives past an offset in `pauses`.
    """
    scoped = [pair for each in stretch.statements for pair in _variables(file, each, stretch.span)]
    later = {
        each.declaration for each in descendants(function, NameUse) if each.span.start >= stretch.span.end
    }
    moved: dict[Variable, tuple[str, Span]] = {}
    edits: list[Edit] = []
    for variable, scope in scoped:
        if variable.declaration not in later and not any(variable.at < at < scope.end for at in pauses):
            continue
        written = file.tree.syntax(variable)
        if written is None or not stretch.span.holds(variable.at) or variable.declaration is None:
            raise Unportable(f"a macro declares `{variable.word}`")
        is_static = not {b"static", b"__shared__", b"extern"}.isdisjoint(written.specifiers)
        if not (is_static or b"constexpr" in written.specifiers or variable.declaration.value is not None):
            text, changes = _split_declaration(file, variable, written)
            twins = (other for each, (other, _) in moved.items() if _is_twin(each, variable))
            moved[variable] = next(twins, text), scope
            edits += changes
        elif variable.declaration in later:
            raise Unportable(f"`{variable.word}` would go out of scope")
        elif not is_static:
            edits.append(insert(written.head, b"static "))
    _check_names(stretch, moved, {each.declaration for each, _ in scoped})

    outer = dict.fromkeys(f"{text}; " for each, (text, _) in moved.items() if each.declaration in later)
    inner = "".join(dict.fromkeys(f"{text}; " for text, _ in moved.values() if f"{text}; " not in outer))
    opening = ("".join(outer) + (inner and f"{{ {inner}")).encode("latin-1") + brackets[0]
    indent = file.source.text[file.source.line_span(stretch.span.start).start : stretch.span.start]
    gap = b" " if indent.strip() else file.source.newline + indent
    edits += wrap(stretch.span, opening + gap, gap + brackets[1] + b" }" * bool(inner), outer=True)
    return list(dict.fromkeys(edits))


def _is_twin(one: Variable, other: Variable) -> bool:
    return len({(each.word, each.type.name, each.type.is_volatile) for each in (one, other)}) == 1


def _check_names(
    stretch: Stretch, moved: dict[Variable, tuple[str, Span]], own: set[Declaration | None]
) -> None:
    """Variables of one name and type can become one, unless one of them hides the other."""
    uses = (each for statement in stretch.statements for each in descendants(statement, NameUse))
    foreign = {each.word for each in uses if not each.children and each.declaration not in (*own, None)}
    for variable, (text, _) in moved.items():
        rivals = (pair for each, pair in moved.items() if each.word == variable.word and each is not variable)
        if variable.word in foreign or any(
            other != text or scope.holds(variable.at) for other, scope in rivals
        ):
            raise Unportable(f"two variables are named `{variable.word}`")


def _variables(file: File, node: Node, scope: Span) -> Iterator[tuple[Variable, Span]]:
    """Each local variable with the text that it is visible in."""
    if isinstance(node, Variable):
        yield node, scope
    inner = node.span if isinstance(node, Loop | Function) or is_braced(file, node) else scope
    for child in node.children:
        yield from _variables(file, child, inner)


def _split_declaration(file: File, variable: Variable, written: Variable) -> tuple[str, list[Edit]]:
    """A declaration with no value, and the edits that leave only an assignment in its place."""
    source, element = file.source, variable.type
    name = source.token_at(variable.at)
    after = name + 1
    while element.kind is TypeKind.ARRAY and element.inner and source.words[after] == b"[":
        element, after = element.inner, source.words.index(b"]", after) + 1
    bounds = Span(source.end(name), source.end(after - 1))
    has_value = source.words[after] == b"=" and after == name + 1
    has_attribute = written.specifiers.keys() - {b"const", b"volatile", b"register"}
    spelled = type_spelling(element._replace(is_const=False))
    if not spelled or has_attribute or not (has_value or source.words[after] in (b";", b",")):
        raise Unportable(f"`{variable.word}` cannot be declared apart from its value")
    start = name
    while source.starts[start] > written.span.start and source.words[start - 1] != b",":
        start -= 1
    edits = [replace(Span(source.starts[start], variable.at), b"" if has_value else b"(void)")]
    edits += [replace(bounds, b"")] if after > name + 1 else []
    text = f"{spelled} {variable.word}{file.text(bounds).decode('latin-1')}"
    return text, [each for each in edits if each.text or each.start < each.end]


def type_spelling(kind: Type) -> str:
    """A type that can be assigned and needs no constructor, as the port spells it. Empty for others."""
    qualifiers = " const" * kind.is_const + " volatile" * kind.is_volatile
    if kind.kind is TypeKind.POINTER and kind.inner:
        pointee = kind.inner.name + " const" * kind.inner.is_const if kind.inner.name == "void" else ""
        pointee = pointee or type_spelling(kind.inner)
        return pointee and f"{pointee}*{qualifiers}"
    if kind.kind is TypeKind.PARAMETER:
        name = kind.spelling.removeprefix("const ").removeprefix("volatile ")
        return name + qualifiers if name.isidentifier() and name != "auto" else ""
    if kind.is_number:
        # A typedef may mean another type under other flags. One in a class or a function may be out of reach.
        alias = next((each for each in kind.aliases[:1] if "::" not in each.removeprefix("std::")), "")
        return (alias or kind.name) + qualifiers
    return kind.name + qualifiers if kind.name in VECTORS else ""
