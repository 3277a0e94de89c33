"""Loads libclang, and adds the few calls that its Python bindings lack."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from ctypes import (
    CFUNCTYPE,
    POINTER,
    PyDLL,
    Structure,
    byref,
    c_char_p,
    c_double,
    c_int,
    c_longlong,
    c_uint,
    c_uint64,
    c_void_p,
    sizeof,
    string_at,
)
from functools import cache
from types import SimpleNamespace
from typing import Any

from astport.frontend import own_stack
from astport.model import display
from astport.model.errors import SetupError

_ADVICE = (
    "Run `pip uninstall -y libclang clang`, then `pip install --force-reinstall 'libclang-ng>=22,<23'`, "
    "or give astport an environment of its own."
)

try:
    from clang import cindex as cindex
except ImportError as error:
    raise SetupError(f"libclang's bindings cannot be imported ({error}). {_ADVICE}") from None

if not hasattr(cindex.Config, "libcxx_dir"):
    raise SetupError(
        f"an older `libclang` or `clang` wheel shadows libclang-ng: {cindex.__file__}. {_ADVICE}"
    )

# On a thread the indexer would leave `own_stack`, and have a heap that ignores the worker's settings.
os.environ["LIBCLANG_NOTHREADS"] = "1"
# Its own libc++ would mix with the machine's standard library.
cindex.Config.libcxx_dir = None
# Messages and the names of unnamed types quote sources and paths, which need not be UTF-8.
cindex.c_interop_string.to_python_string = staticmethod(
    lambda string: display(string_at(string) if string else b"")
)
# Most of the bindings' methods ask this first, and would call libclang for it.
_NULL_KIND = cindex.CursorKind.INVALID_FILE.value
cindex.Cursor.is_null = lambda cursor: cursor._kind_id == _NULL_KIND
RESOURCE_DIR: str = cindex.Config.resource_dir


class _CursorLayout(Structure):
    _fields_ = (("kind", c_int), ("xdata", c_int), ("address", c_void_p), ("statement", c_void_p))


class _TypeLayout(Structure):
    _fields_ = (("kind", c_int), ("address", c_void_p))


class _RangeLayout(Structure):
    _fields_ = (("owners", c_void_p * 2), ("ends", c_uint64))


# These read a field in place. `data[0]` makes an array first.
cindex.Cursor.address, cindex.Cursor.statement = _CursorLayout.address, _CursorLayout.statement
cindex.Type.address = _TypeLayout.address
cindex.SourceRange.ends = _RangeLayout.ends
# The bindings have each cursor and type hold its unit, only to keep it alive. `Declarations` does that.
cindex.Cursor._tu = cindex.Type._tu = object()

try:
    # A worker has one thread, so a call need not give up the interpreter's lock.
    lib: Any = PyDLL(cindex.conf.get_cindex_library()._name)
    cindex.register_functions(lib, ignore_errors=False)
    cindex.conf.lib = lib
except cindex.LibclangError as error:
    raise SetupError(f"libclang does not match libclang-ng's bindings ({error}). {_ADVICE}") from None

Cursor = Any
Kind = cindex.CursorKind
# Each kind's number, as a cursor's `_kind_id` has it. An enumeration's `value` is slow to read.
Id = SimpleNamespace(**{kind.name: kind.value for kind in Kind})
_EXPRESSIONS = range(Id.UNEXPOSED_EXPR, Id.UNEXPOSED_STMT)
_CONTINUE, _RECURSE = 1, 2  # CXChildVisitResult


class _RangeList(Structure):
    _fields_ = (("count", c_uint), ("ranges", POINTER(cindex.SourceRange)))


def _declare(name: str, result: Any, *parameters: Any) -> Any:
    function = lib[name]  # a fresh object, so the bindings keep their own prototype
    function.restype, function.argtypes = result, parameters
    return function


_PLACE = (cindex.SourceLocation, c_void_p, c_void_p, c_void_p, c_void_p)
SPELLED = _declare("clang_getSpellingLocation", None, *_PLACE)  # where the token's text stands
WRITTEN = _declare("clang_getFileLocation", None, *_PLACE)  # in a macro's argument, else at its use
EXPANDED = _declare("clang_getExpansionLocation", None, *_PLACE)  # at the outermost macro's use
_is_inline_namespace = _declare("clang_Cursor_isInlineNamespace", c_uint, cindex.Cursor)
unqualified = _declare("clang_getUnqualifiedType", cindex.Type, cindex.Type)
variable_initialiser = _declare("clang_Cursor_getVarDeclInitializer", cindex.Cursor, cindex.Cursor)
_unary_operator = _declare("clang_getCursorUnaryOperatorKind", c_int, cindex.Cursor)
_binary_operator = _declare("clang_getCursorBinaryOperatorKind", c_int, cindex.Cursor)
# In the order of CXUnaryOperatorKind and CXBinaryOperatorKind.
_UNARY_SYMBOLS = "? ++ -- ++ -- & * + - ~ ! __real __imag __extension__ co_await".split()  # noqa: SIM905
_BINARY_SYMBOLS = "? .* ->* * / % + - << >> <=> < > <= >= == != & ^ | && ||".split()  # noqa: SIM905
_BINARY_SYMBOLS += "= *= /= %= += -= <<= >>= &= ^= |= ,".split()  # noqa: SIM905
referenced = _declare("clang_getCursorReferenced", cindex.Cursor, cindex.Cursor)
template_of = _declare("clang_getSpecializedCursorTemplate", cindex.Cursor, cindex.Cursor)
# The visitor leaves out its last two parameters, which C allows, and so Python makes no objects for them.
_ChildVisitor = CFUNCTYPE(c_int, cindex.Cursor)
_visit_children = _declare("clang_visitChildren", None, cindex.Cursor, _ChildVisitor, c_void_p)
_file_name = _declare("clang_getFileName", cindex._CXString, c_void_p)
_cursor_spelling = _declare("clang_getCursorSpelling", cindex._CXString, cindex.Cursor)
_type_spelling = _declare("clang_getTypeSpelling", cindex._CXString, cindex.Type)
_c_string = _declare("clang_getCString", c_char_p, cindex._CXString)
_file_named = _declare("clang_getFile", c_void_p, cindex.TranslationUnit, c_char_p)
_InclusionVisitor = CFUNCTYPE(None, c_void_p, POINTER(cindex.SourceLocation), c_uint, c_void_p)
_inclusions = _declare("clang_getInclusions", None, cindex.TranslationUnit, _InclusionVisitor, c_void_p)
_new_session = _declare("clang_IndexAction_create", c_void_p, cindex.Index)
_end_session = _declare("clang_IndexAction_dispose", None, c_void_p)
_index_file = lib["clang_indexSourceFile"]
_CALLBACK_COUNT = 8  # the fields of IndexerCallbacks
_INSTANTIATE, _SKIP_BODIES = 0x4, 0x10  # CXIndexOptFlags
_skipped = _declare("clang_getSkippedRanges", POINTER(_RangeList), cindex.TranslationUnit, c_void_p)
_dispose_ranges = _declare("clang_disposeSourceRangeList", None, POINTER(_RangeList))
_evaluate = _declare("clang_Cursor_Evaluate", c_void_p, cindex.Cursor)
_value_kind = _declare("clang_EvalResult_getKind", c_int, c_void_p)
_as_integer = _declare("clang_EvalResult_getAsLongLong", c_longlong, c_void_p)
_is_unsigned = _declare("clang_EvalResult_isUnsignedInt", c_uint, c_void_p)
_as_double = _declare("clang_EvalResult_getAsDouble", c_double, c_void_p)
_dispose_value = _declare("clang_EvalResult_dispose", None, c_void_p)
_INTEGER_VALUE, _FLOAT_VALUE = 1, 2

_file, _offset = c_void_p(), c_uint()
_file_out, _offset_out = byref(_file), byref(_offset)


def locate(how: Any, location: Any) -> tuple[int | None, int]:
    """A location's file handle and byte offset. `how` is SPELLED, WRITTEN or EXPANDED."""
    how(location, _file_out, None, None, _offset_out)
    return _file.value, _offset.value


def file_name(handle: int) -> str:
    name = _file_name(handle)
    return os.fsdecode(_c_string(name))


def spelling(cursor: Cursor) -> str:
    """As the bindings' property, several times faster."""
    name = _cursor_spelling(cursor)
    return str(_c_string(name).decode(errors="replace"))


def type_spelling(clang_type: Any) -> str:
    name = _type_spelling(clang_type)
    return str(_c_string(name).decode(errors="replace"))


def parameter_types(function: Any) -> list[Any]:
    """As `argument_types`, which makes a class at each call."""
    return [lib.clang_getArgType(function, at) for at in range(lib.clang_getNumArgTypes(function))]


def parse(path: str, flags: Sequence[str], options: int, *, instantiate: bool) -> Any:
    """Parses through the indexer, which alone can skip the function bodies of system headers and no others.

    Without `instantiate`, function templates are not instantiated at the unit's end. None on failure.
    Unsaved files cannot be given: the indexer frees their text while the unit still needs it.
    """
    # A session also skips the bodies that it has seen before, so each parse has its own.
    session = _new_session(index())
    callbacks = (c_void_p * _CALLBACK_COUNT)()
    arguments = (c_char_p * (len(flags) + 2))(*map(os.fsencode, ("-resource-dir", RESOURCE_DIR, *flags)))
    unit = cindex.c_object_p()
    own_stack.call(
        _index_file, session, None, callbacks, sizeof(callbacks), _SKIP_BODIES | _INSTANTIATE * instantiate,
        os.fsencode(path), arguments, len(arguments), None, 0, byref(unit), options,
    )  # fmt: skip
    _end_session(session)
    return cindex.TranslationUnit(unit, index()) if unit else None


@cache
def index() -> Any:
    return cindex.Index.create(excludeDecls=True)


def inclusions(unit: Any) -> list[tuple[int, int | None, int]]:
    """Each header that was read and is not precompiled, with the file and offset that include it."""
    found = []

    def visit(header: int, stack: Any, depth: int, data: None) -> None:
        if depth:
            found.append((header, *locate(EXPANDED, stack[0])))

    _inclusions(unit, _InclusionVisitor(visit), None)
    return found


def skipped_ranges(unit: Any, path: str) -> list[tuple[int, int]]:
    listed = _skipped(unit, _file_named(unit, os.fsencode(path)))
    found = [
        (
            locate(WRITTEN, lib.clang_getRangeStart(extent))[1],
            locate(WRITTEN, lib.clang_getRangeEnd(extent))[1],
        )
        for extent in listed.contents.ranges[: listed.contents.count]
    ]
    _dispose_ranges(listed)
    return found


def evaluate(cursor: Cursor) -> int | float | None:
    result = _evaluate(cursor)
    if not result:
        return None
    value: int | float | None = None
    if _value_kind(result) == _INTEGER_VALUE:
        value = _as_integer(result) % (1 << 64) if _is_unsigned(result) else _as_integer(result)
    elif _value_kind(result) == _FLOAT_VALUE:
        value = _as_double(result)
    _dispose_value(result)
    return value


_collected: list[Cursor] = []


def _collect(child: Cursor) -> int:
    _collected.append(child)
    return _CONTINUE


_collector = _ChildVisitor(_collect)


def children(cursor: Cursor) -> list[Cursor]:
    """As `get_children`, several times faster."""
    global _collected
    _collected = []
    _visit_children(cursor, _collector, None)
    return _collected


_sought: tuple[Collection[int], Collection[int]] = (), ()


def _seek(descendant: Cursor) -> int:
    if (kind := descendant._kind_id) in _sought[0]:
        _collected.append(descendant)
    return _CONTINUE if kind in _sought[1] else _RECURSE


_seeker = _ChildVisitor(_seek)


def below(cursor: Cursor, kinds: Collection[int], closed: Collection[int] = ()) -> list[Cursor]:
    """The descendants of these kinds, but for those inside a descendant of a `closed` kind."""
    global _collected, _sought
    _collected, _sought = [], (kinds, closed)
    _visit_children(cursor, _seeker, None)
    return _collected


def extent_of(cursor: Cursor) -> int:
    """A cursor's extent in a form that is only good for comparing. 0 if it has none."""
    return int(lib.clang_getCursorExtent(cursor).ends)


def operator_symbol(cursor: Cursor) -> str:
    """The symbol of a built-in operator: "[]" for a subscript, and "?" for a conditional."""
    if cursor._kind_id == Id.UNARY_OPERATOR:
        return str(_UNARY_SYMBOLS[_unary_operator(cursor)])
    return (
        "[]" if cursor._kind_id == Id.ARRAY_SUBSCRIPT_EXPR else str(_BINARY_SYMBOLS[_binary_operator(cursor)])
    )


def overloads(reference: Cursor) -> list[Cursor]:
    """The declarations that an OVERLOADED_DECL_REF may mean."""
    count = lib.clang_getNumOverloadedDecls(reference)
    return [lib.clang_getOverloadedDecl(reference, position) for position in range(count)]


def is_expression(cursor: Cursor) -> bool:
    return cursor._kind_id in _EXPRESSIONS


def ids(*kinds: Any) -> frozenset[int]:
    return frozenset(kind.value for kind in kinds)


_TRANSPARENT = ids(Kind.LINKAGE_SPEC, Kind.UNEXPOSED_DECL)
NAMESPACES = _TRANSPARENT | ids(Kind.NAMESPACE)


def scopes(declaration: Cursor) -> Iterator[Cursor]:
    """What encloses a declaration, innermost first, less what lookup sees through."""
    scope = lib.clang_getCursorSemanticParent(declaration)
    while scope._kind_id not in (_NULL_KIND, Id.TRANSLATION_UNIT):
        is_unseen = (
            scope._kind_id in _TRANSPARENT
            or _is_inline_namespace(scope)
            or (scope._kind_id == Id.ENUM_DECL and not scope.is_scoped_enum())
            or (scope._kind_id == Id.NAMESPACE and spelling(scope) in ("", "__v1"))
        )
        if not is_unseen:
            yield scope
        scope = lib.clang_getCursorSemanticParent(scope)


def qualified_name(declaration: Cursor) -> str:
    return "::".join(map(spelling, reversed([declaration, *scopes(declaration)])))
