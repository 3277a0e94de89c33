"""Tells from tokens alone where code declares a name, for text that has no AST."""

from __future__ import annotations

from astport.target.catalog import Kind
from astport.text import Source, is_identifier

_BEFORE_AN_EXPRESSION = frozenset(
    b"return case else do new delete throw sizeof goto co_return co_yield co_await and or not "
    b"define undef ifdef ifndef if elif defined namespace using operator".split()
)
_BEFORE_A_TYPE = frozenset(
    b"const volatile static extern inline constexpr mutable register thread_local typedef typename friend "
    b"virtual explicit struct class enum union public private protected".split()
)
_RECORD_KEYWORDS = (b"struct", b"class", b"union", b"enum")


def declares(source: Source, token: int, kind: Kind) -> bool:
    """Whether the token is a name being declared, and not a use of the toolkit's `kind` of thing."""
    before, after = source.before(token), source.after(token)
    if before in _RECORD_KEYWORDS:
        return after in (b"{", b":", b"final")
    if before == b"using":
        return after == b"="
    if before == b"}" and kind is Kind.TYPE:
        return after == b";"  # `typedef struct {...} name;`
    if before in (b"{", b",", b"}"):
        return _is_enumerator(source, token)
    type_end = token - 1
    while source.words[type_end] in (b"*", b"&") and type_end > 0:
        type_end -= 1
    is_indirect = type_end < token - 1
    word = source.words[type_end] if is_indirect else before
    if not is_identifier(word) or word in _BEFORE_AN_EXPRESSION:
        return False
    if after == b"(":
        closing = source.partner(token + 1)
        has_body = closing is not None and source.after(closing) in (b"{", b"const", b"noexcept", b"override")
        return has_body and kind is Kind.FUNCTION
    if is_indirect and kind not in (Kind.FUNCTION, Kind.TYPE):
        return False  # `flags & cudaEventDisableTiming`
    is_attribute = word.startswith(b"__") and source.before(type_end) != b"typedef"
    if kind is Kind.TYPE and not is_indirect and (word in _BEFORE_A_TYPE or is_attribute):
        return False
    return after in (b"=", b";", b",", b")", b"[", b"{")


def follows_a_type(source: Source, token: int) -> bool:
    """Whether a function's name stands after its result's type, as it does where it is declared."""
    word = source.before(token)
    if word in (b"*", b"&"):  # `float* f(int);` begins a statement, and `x = y * f(1);` does not
        while source.words[token - 1] in (b"*", b"&", b"::") or is_identifier(source.words[token - 1]):
            token -= 1
            if source.before(token) in (b"", b";", b"{", b"}", b":"):
                return source.words[token] not in _BEFORE_AN_EXPRESSION and is_identifier(source.words[token])
        return False
    return is_identifier(word) and word not in _BEFORE_AN_EXPRESSION


def _is_enumerator(source: Source, token: int) -> bool:
    scope = source.scope_at(token)
    if scope is None or source.after(token) not in (b"=", b",", b"}"):
        return False
    for word in reversed(source.words[max(scope.start - 8, 0) : scope.start]):
        if word in (b"enum", b";", b"}", b"{", b"=", b")"):
            return word == b"enum"
    return False


def extent_of(source: Source, token: int) -> range | None:
    """The tokens where a name that is declared here is in scope. None at global scope."""
    if macro := source.macro_at(token):
        return macro.body
    if body := _function_with_parameter(source, token):
        return range(token, body.stop)
    scope = source.scope_at(token)
    if scope and _is_enumerator(source, token):
        scope = source.scope_at(scope.start)
    return None if scope is None or source.words[scope.start - 2] == b"extern" else scope


def _function_with_parameter(source: Source, token: int) -> range | None:
    """If the token is inside round brackets: them, and the body that follows."""
    position = token
    while (word := source.words[position]) not in (b")", b";", b"{", b"}", b""):
        position = source.across(position, b"(", b"[") + 1
    if word != b")":
        return None
    while source.words[position] not in (b"{", b";", b""):
        position += 1
    return range(token, (source.partner(position) or position) + 1)


def enclosing_namespaces(source: Source, token: int) -> list[bytes]:
    names: list[bytes] = []
    scope = source.scope_at(token)
    while scope:
        start = scope.start
        while is_identifier(source.words[start - 1]) and source.words[start - 2] == b"::":
            start -= 2
        if source.words[start - 2] == b"namespace":
            names[:0] = source.words[start - 1 : scope.start : 2]
        scope = source.scope_at(scope.start)
    return names


def kernels(source: Source) -> set[tuple[bytes, bytes]]:
    """The name and the namespace of each kernel that a file declares."""
    found = set()
    for token in source.find(b"__global__"):
        while source.words[token] not in (b";", b"{", b""):
            token += 1
            if source.words[token] == b"(" and not source.words[token - 1].startswith(b"__"):
                found.add((source.words[token - 1], b"::".join(enclosing_namespaces(source, token))))
                break
    return found


def namespace_aliases(source: Source) -> dict[bytes, bytes]:
    """`namespace cg = cooperative_groups;` gives {b"cg": b"cooperative_groups"}."""
    named = (token for token in source.find(b"namespace") if source.words[token + 2 : token + 3] == [b"="])
    return {source.words[token + 1]: _name_from(source, token + 3) for token in named}


def used_namespaces(source: Source) -> list[bytes]:
    used = (token for token in source.find(b"namespace") if source.words[token - 1] == b"using")
    return list(dict.fromkeys(_name_from(source, token + 1) for token in used))


def _name_from(source: Source, token: int) -> bytes:
    end = token
    while source.words[end] == b"::" or is_identifier(source.words[end]):
        end += 1
    return b"".join(source.words[token:end]).removeprefix(b"::")
