"""Follows a string back through the project's variables, functions and macros to what it is made of."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from astport.analysis.run_time import texts
from astport.analysis.run_time.documents import Document, Documents, Place, Routine, arguments_of, uses_of
from astport.analysis.run_time.literals import Included, Literals
from astport.analysis.run_time.texts import NUMBER, UNKNOWN, Contents, Inserted, Other, Value, either, joined
from astport.analysis.run_time.writes import FLOW, Effect, Write, write_of
from astport.text import is_identifier, is_string
from astport.text.directives import Macro
from astport.tree.nodes import (
    Block,
    Call,
    Conversion,
    Entity,
    Function,
    InitList,
    Literal,
    NameUse,
    Node,
    OperatorCall,
    Role,
    Variable,
)
from astport.tree.types import Type, TypeKind

_MOST_STEPS = 50_000  # for one value, which is unknown past that
_PIECES_A_STEP = 20
_DEEPEST = 60  # variables and calls within one another


class _TooIntricateError(Exception):
    """A generator of code may put text together in more ways than can be followed."""


class Scope(NamedTuple):
    """Where a node stands. A routine that was entered through a call has that call's arguments."""

    document: Document
    routine: Routine | None = None
    call: Node | None = None
    caller: Scope | None = None
    field: int | None = None  # the member that is wanted of a record in braces

    def entering(self, routine: Routine, call: Node) -> Scope:
        return Scope(routine.document, routine, call, self._replace(field=None), self.field)

    def moved_to(self, document: Document) -> Scope:
        return Scope(document, field=self.field)


class _Writing(NamedTuple):
    """What one use of a variable may write to it."""

    write: Write | None
    routines: list[Routine]  # those that it is passed to
    writers: list[tuple[Routine, list[NameUse]]]  # those that may write to it, with their uses of it


class Flow:
    """The order of statements counts for a variable's appends, and branches do not: each adds its text."""

    def __init__(self, documents: Documents, defines: Mapping[str, Value], included: Included) -> None:
        """`defines` holds the values of the commands' macros."""
        self._documents, self._defines = documents, defines
        self._literals = Literals(documents, defines, included)
        self._open: dict[Hashable, Value] = {}  # each variable under way, with what it holds so far
        self._reread: set[Hashable] = set()
        self._steps = 0
        self._write_of = cache(self._find_write)

    def value_of(self, document: Document, node: Node) -> Value:
        """Empty for a null pointer."""
        self._steps = 0
        try:
            value = self._value(Scope(document), node)
        except (_TooIntricateError, RecursionError):
            return UNKNOWN
        return value if value or isinstance(node, Literal | Conversion) else UNKNOWN

    def _value(self, scope: Scope, node: Node) -> Value:
        """Empty for a null pointer, and for memory that holds nothing yet."""
        self._spend(1)
        source = scope.document.source
        if scope.document.platforms.nvidia_only(node.span.start):
            return ()
        first = source.token_at(node.span.start)
        follows_macro = is_identifier(source.words[first]) and is_string(source.words[first + 1])
        match node:
            case Literal() | NameUse(role=Role.USE) | Block() if follows_macro:
                return self._run(scope, first)
            case Literal() if is_string(source.words[first]):
                return self._run(scope, first)
            case Literal():
                return ((texts.literal(source, first),),) if source.words[first].endswith(b"'") else ()
            case _ if node.type.is_number and not isinstance(node, OperatorCall):
                return NUMBER
            case NameUse():
                return self._name(scope, node)
            case Call():
                return self._call(scope, node)
            case OperatorCall():
                return self._operator(scope, node)
            case Conversion():
                return self._constructed(scope, node.type, node.children)
            case InitList() if scope.field is not None and not all(
                isinstance(each, InitList) for each in node.children
            ):
                return self._either(scope._replace(field=None), node.children[scope.field :][:1])
            case InitList() | Block():
                return self._constructed(scope, node.type, node.children)
        return UNKNOWN

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MOST_STEPS or len(self._open) > _DEEPEST:
            raise _TooIntricateError

    def _either(self, scope: Scope, nodes: Iterable[Node]) -> Value:
        return either(self._value(scope, each) for each in nodes)

    def _joined(self, scope: Scope, nodes: Iterable[Node]) -> Value:
        """A number, unlike a null pointer, adds its digits."""
        return joined(
            self._value(scope, each) or (NUMBER if isinstance(each, Literal) else ()) for each in nodes
        )

    def _run(self, scope: Scope, token: int) -> Value:
        return self._literals.run(scope.document, token, partial(self._macro, scope))

    def _macro(self, scope: Scope, word: str) -> Value:
        if macros := self._documents.macros(scope.document, word):
            results = ((scope.moved_to(each.document), each.results[:1]) for each in macros)
            return self._once(word, lambda: either(self._either(*each) or NUMBER for each in results))
        return self._defines.get(word, UNKNOWN)

    def _once(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """A value that depends on itself gets what it holds so far."""
        if key in self._open:
            self._reread.add(key)
            return self._open[key]
        self._open[key] = ()
        try:
            return compute()
        finally:
            del self._open[key]

    def _operator(self, scope: Scope, node: OperatorCall) -> Value:
        match node.name, node.children:
            case "+", [left, right] if left.type.pointee and right.type.is_number:
                return self._value(scope, left)
            case "+", [_, _] if not node.type.is_number:
                return self._joined(scope, node.children)
            case "/", [left, right] if not node.type.is_number:  # of paths
                return joined([self._value(scope, left), ((texts.Text(b"/"),),), self._value(scope, right)])
            case "?", [_, *choices]:
                return self._either(scope, choices)
            case ("&" | "*", [inner]) | ("[]", [inner, _]) | ("=", [_, inner]):
                return self._value(scope, inner)
            case "new", _:
                return ()
        return NUMBER

    def _constructed(self, scope: Scope, kind: Type, arguments: Sequence[Node]) -> Value:
        word = kind.name.rpartition(":")[2]
        if word in FLOW["open"]:
            return ((Contents(self._either(scope, arguments[:1]) or UNKNOWN),),) if arguments else ()
        if word in FLOW["maps"] and scope.field is None:
            scope = scope._replace(field=1)
        # The others are a size and a character to fill with, or the end of a range.
        is_text = word.endswith("string") or any(each.name == "char" for each in kind.arguments)
        value = self._either(scope, arguments[:1] if is_text else arguments)
        return () if is_text and value == NUMBER else value

    def _call(self, scope: Scope, call: Call) -> Value:
        callee, word, document = call.children[0], call.word, scope.document
        is_member = isinstance(callee, NameUse) and callee.role is Role.MEMBER
        if is_member and word in FLOW["views"] and callee.children[0].type.kind is not TypeKind.RECORD:
            return self._value(scope, callee.children[0])
        if word in FLOW["numbers"]:
            return NUMBER
        if self._literals.stringizing_depth(document, word.encode("latin-1")):
            return self._run(scope, document.source.token_at(call.span.start))
        if routines := self._documents.callees(document, call):
            inner = [scope.entering(each, call) for each in routines]
            results = ((each, routine.results) for each, routine in zip(inner, routines, strict=True))
            return self._once(call, lambda: either(self._either(*each) for each in results))
        if word in FLOW["open"] or word in FLOW["same-as-first"] or not word:
            kind = Type(TypeKind.OTHER, word if word in FLOW["open"] else "string") if word else call.type
            return self._constructed(scope, kind, call.arguments)
        if word == "regex_replace" and len(call.arguments) > 2:
            replacement = self._value(scope, call.arguments[2])
            return joined([self._value(scope, call.arguments[0]), ((Inserted(replacement),),)])
        if is_member and word in FLOW["appends"]:
            return self._joined(scope, [callee.children[0], *call.arguments[:1]])
        return () if word in FLOW["allocate"] else UNKNOWN

    def _name(self, scope: Scope, use: NameUse) -> Value:
        document, declaration = scope.document, use.declaration
        if use.name in ("std::endl", "endl"):
            return ((texts.Text(b"\n"),),)
        if use.role is Role.MEMBER and use.word in ("first", "second"):
            return self._value(scope._replace(field=int(use.word == "second")), use.children[0])
        if declaration and declaration.entity is Entity.MACRO:
            macro = document.source.macro_at(document.source.token_at(use.at))
            if macro and (name := use.name.encode("latin-1")) in (macro.parameters or ()):
                routine = Routine(document, macro.name.decode("latin-1"), macro)
                return self._given(scope, routine, (macro.parameters or ()).index(name), ())
            return self._macro(scope, use.word)
        variable = document.tree.written(Variable, declaration.at) if declaration else None
        function = document.function_of(variable) if variable else None
        if variable and function:
            key = (variable, scope.call, scope.field)
            return self._once(key, lambda: self._local(scope, key, variable, function))
        if use.word in self._defines and not variable:
            return self._defines[use.word]
        return self._once((use.word, scope.field), lambda: self._shared(scope, use, variable))

    def _local(self, scope: Scope, key: Hashable, variable: Variable, function: Function) -> Value:
        if variable in function.parameters:
            routine = self._documents.routine_of(scope.document, function)
            start = self._given(scope, routine, function.parameters.index(variable), variable.children)
        else:
            start = self._initial(scope, variable)
        uses = ((scope, use) for use in uses_of(scope.document, variable))
        return self._after(key, start, uses)

    def _initial(self, scope: Scope, variable: Variable) -> Value:
        source = scope.document.source
        last = source.within(variable.span)[-1]
        if source.words[last] == b"=":  # a header has the value
            return self._run(scope, last + 1) or UNKNOWN
        is_collection = bool(variable.children) and isinstance(variable.children[0], InitList)
        if is_collection and scope.field is not None:
            return self._value(scope, variable.children[0])
        return self._constructed(scope, variable.type, arguments_of(variable))

    def _given(self, scope: Scope, routine: Routine, position: int, default: Sequence[Node]) -> Value:
        """The argument of the call that was entered, or else those of every call."""
        calls: list[tuple[Scope, Node]]
        if scope.routine == routine and scope.caller and scope.call:
            calls = [(scope.caller._replace(field=scope.field), scope.call)]
        else:
            calls = [(scope.moved_to(each.document), each.node) for each in self._documents.callers(routine)]
        if not calls:  # a macro that nothing uses compiles nothing
            return ((texts.Text(b""),),) if isinstance(routine.definition, Macro) else UNKNOWN
        given = ((outer, arguments_of(call)[position:][:1]) for outer, call in calls)
        values = (self._either(outer, one) if one else self._either(scope, default) for outer, one in given)
        return self._once((routine, position, scope.call), lambda: either(values))

    def _shared(self, scope: Scope, use: NameUse, variable: Variable | None) -> Value:
        """A global variable or a member, which any file may write. Its own file hides the others."""
        places = list(self._documents.places(use.word))
        is_own = variable and use.declaration and use.declaration.is_global and variable.children
        named = [each for each in places if not is_own or each.document is scope.document]
        outer = [each for each in named if isinstance(each.node, Variable) and is_shared(each)]
        start = either(
            self._initial(scope.moved_to(each.document), each.node)
            for each in outer
            if isinstance(each.node, Variable)
        )
        uses = [
            (scope.moved_to(each.document), each.node)
            for each in named
            if isinstance(each.node, NameUse) and is_shared(each)
        ]
        value = self._after((use.word, scope.field), start, uses)
        if use.role is Role.MEMBER and use.children[0].name != "this":
            records = (each for one in outer for each in one.document.tree.scopes.members.values())
            for field in {[*each].index(use.word) for each in records if use.word in each}:
                listed = self._value(scope._replace(field=field), use.children[0])
                value = either(
                    [value, tuple(form for form in listed if not value or Other.UNKNOWN not in form)]
                )
        return value or UNKNOWN

    def _after(self, key: Hashable, value: Value, uses: Iterable[tuple[Scope, NameUse]]) -> Value:
        """What a variable holds once these uses have written to it."""
        for scope, write in self._writes(uses, ()):
            self._spend(sum(map(len, value)) // _PIECES_A_STEP)
            self._open[key] = value
            self._reread.discard(key)
            scope = scope._replace(field=None)
            match write.effect:
                case Effect.APPENDS:
                    value = joined([value, self._joined(scope, write.values)])
                case Effect.INSERTS:
                    value = joined([value, ((Inserted(self._joined(scope, write.values)),),)])
                case _:
                    new = self._written(scope, write)
                    value = new if key in self._reread else either([value, new])
        return value

    def _written(self, scope: Scope, write: Write) -> Value:
        match write.effect:
            case Effect.SETS if write.values[0].type.is_number:  # one character, as a rule the last
                return ()
            case Effect.SETS:
                return self._either(scope, write.values)
            case Effect.OPENS:
                return ((Contents(self._either(scope, write.values) or UNKNOWN),),)
            case Effect.PRINTS:
                form, *arguments = (self._value(scope, each) for each in write.values)
                return either(texts.printed(each, arguments) for each in form)
        return ((Other.IMAGE,),) if write.effect is Effect.GETS_IMAGE else UNKNOWN

    def _writes(
        self, uses: Iterable[tuple[Scope, NameUse]], within: tuple[Routine, ...]
    ) -> Iterator[tuple[Scope, Write]]:
        """With those that the project's functions make through a pointer or a reference."""
        for scope, use in uses:
            self._spend(1)
            write, routines, writers = self._write_of(scope.document, use)
            # What a function writes to a record's member is found under the member's name.
            if write is None or (write.call and scope.field is not None):
                continue
            for routine, own_uses in writers:
                if routine not in within:
                    inner = scope.entering(routine, write.call or use)
                    yield from self._writes(((inner, each) for each in own_uses), (*within, routine))
            if write.effect is not Effect.PASSES or (write.is_address and not routines and not within):
                yield scope, write

    def _find_write(self, document: Document, use: NameUse) -> _Writing:
        write = write_of(document, use)
        if not (write and write.call):
            return _Writing(write, [], [])
        routines = self._documents.callees(document, write.call)
        writers = [(each, each.uses(write.position)) for each in routines if _may_write(each, write)]
        return _Writing(write, routines, writers)


def is_shared(place: Place) -> bool:
    """Whether a variable, or the one that a use names, outlives a call."""
    document, node = place
    if isinstance(node, NameUse):
        variable = document.tree.written(Variable, node.declaration.at) if node.declaration else None
        return variable is None or is_shared(Place(document, variable))
    # A constructor's initialiser declares nothing.
    return isinstance(node, Variable) and (node.declaration is None or document.function_of(node) is None)


def _may_write(routine: Routine, write: Write) -> bool:
    if not isinstance(routine.definition, Function):
        return True
    kinds = (each.type for each in routine.definition.parameters[write.position :][:1])
    return any(
        kind.inner
        and kind.kind in (TypeKind.POINTER, TypeKind.REFERENCE, TypeKind.ARRAY)
        and not kind.inner.is_const
        for kind in kinds
    )
