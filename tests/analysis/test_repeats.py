"""A statement is read once for the instantiations in which it means the same, and again for all others."""

import re
from dataclasses import fields
from pathlib import Path

import pytest

from astport.analysis.cache import Cache
from astport.frontend.parse import parse_unit
from astport.frontend.reader import Reader
from astport.frontend.requests import Environment, FileText, UnitRequest, Watch
from astport.target.toolkit import wheel_toolkit
from astport.text import Source
from astport.text.macros import Definition
from astport.tree.nodes import Node

PRELUDE = """struct Pair { int n; }; struct A { A(Pair = {}); }; struct B { B(Pair = {}); };
int see(...); template <typename T> T make(); template <int N> struct Of { static constexpr int n = N; };
constexpr Pair pair(int n) { return {n}; } enum Side { left, right };
template <int N> constexpr Pair global{N}; A first(); B second();
"""
TYPES, NUMBERS = "void use() { f<A>(); f<B>(); }", "void use() { f<0>(); f<1>(); }"
# In each, the last statement of the template differs between the instantiations, for a reason far from it.
PROGRAMS = {
    "parameter": "template <typename T> void f(T v = {}) { see(v); }" + TYPES,
    "local": "template <typename T> void f() { T v; see(v); }" + TYPES,
    "deduced": "template <typename T> void f() { auto v = make<T>(); auto w = v; see(w); }" + TYPES,
    "alias": "template <typename T> void f() { using U = T; see(make<U>()); }" + TYPES,
    "local class": "template <typename T> void f() { struct S { T v; }; see(S().v); }" + TYPES,
    "binding": "template <typename T> void f() { T two[2]; auto [v, w] = two; see(w); }" + TYPES,
    "range": "template <typename T> void f() { T two[2]; for (auto v : two) { see(v); } }" + TYPES,
    "condition": "template <typename T> void f() { if (auto v = make<T*>()) { see(v); } }" + TYPES,
    "label": "template <typename T> void f() { switch (0) { case 0: T v; see(v); } }" + TYPES,
    "shadow": "template <typename T> void f() { T v; { int v = see(); } see(v); }" + TYPES,
    "result": "template <typename T> T f() { return pair(see()); }" + TYPES,
    "lambda": "template <typename T> void f() { []() -> T { return pair(see()); }(); }" + TYPES,
    "capture": "template <typename T> void f() { [v = T()] { see(v); }(); }" + TYPES,
    "macro": "#define V W\n#define W v\ntemplate <typename T> void f() { T v; see(V); }" + TYPES,
    "paste": "#define V(n) v##n\ntemplate <typename T> void f() { T v1; see(V(1)); }" + TYPES,
    "splice": "template <typename T> void f() { T vw; see(v\\ \nw); }" + TYPES,
    "renamed": "template <typename U> void f(); template <typename T> void f() { see(T()); }" + TYPES,
    "member": "template <typename T> struct S { T v; void g() { see(v); } };"
    "template <typename T> void f() { S<T>().g(); }" + TYPES,
    "friend": "template <typename T> struct S { friend void g(S) { see(T()); } };"
    "template <typename T> void f() { g(S<T>()); }" + TYPES,
    "member template": "struct S { template <typename T> void g() { see(T()); } };"
    "template <typename T> void f() { S().g<T>(); }" + TYPES,
    "pack": "template <typename... T> void f(T... v) { see(v...); } void use() { f(); f(1, 1); f(B(), 1); }",
    "function": "template <auto g> void f() { see(g()); } void use() { f<first>(); f<second>(); }",
    "typed value": "template <auto N> void f() { see(N); } void use() { f<1>(); f<1L>(); }",
    "number": "template <int N> void f() { constexpr int n = N; see(Of<n>()); }" + NUMBERS,
    "float": "template <int N> void f() { constexpr float n = N; see(Of<int(n)>()); }" + NUMBERS,
    "enum": "template <int N> void f() { constexpr Side n = Side(N); see(Of<n>()); }" + NUMBERS,
    "enumerator": "template <int N> void f() { enum { n = N }; see(Of<n>()); }" + NUMBERS,
    "record": "template <int N> void f() { constexpr Pair p = pair(N); see(Of<p.n>()); }" + NUMBERS,
    "reference": "template <int N> void f() { auto& p = global<N>; see(Of<p.n>()); }" + NUMBERS,
    "switch": "template <int N> void f() { switch (constexpr int n = N; 1) { default: see(Of<n>()); } }"
    + NUMBERS,
    "wide": "template <int N> void f() { constexpr auto n = __int128(N) << 64; see(Of<(n >> 64)>()); }"
    + NUMBERS,
    "alignment": "template <int N> void f() { alignas(8 << N) int v; see(Of<__alignof__(v)>()); }" + NUMBERS,
    "branch": "template <int N> void f() { if constexpr (N) { see(A()); } else { see(B()); } }" + NUMBERS,
}


def parsed(tmp_path, program, *, is_whole, shares_nodes):
    """The distinct nodes, as values. Only statements that name `see` are entered, unless `is_whole`."""
    text = (PRELUDE + program).encode()
    (path := tmp_path / "a.cpp").write_bytes(text)
    source = Source(Path(), text)
    sites = tuple(each.start() for each in re.finditer(rb"\w" if is_whole else b"see", text))
    request = UnitRequest(
        Environment("c++", ("-std=c++17",), wheel_toolkit(), (), ()),
        flags=(),
        files=(FileText(str(path), text, sites, ()),),
        device_arch=None,
        instantiate=True,
        record_macros=False,
        walked_whole=frozenset(),
        names_handles=False,
        repeated=frozenset(),
        aliases=frozenset(),
        spaces={},
        shares_nodes=shares_nodes,
        macros=tuple(Definition.of(source, each) for each in source.macros),
    )
    watch = Watch(frozenset([b"see"]), frozenset())
    unit = parse_unit(request, None, str(tmp_path), watch, Cache(str(tmp_path)))
    assert not unit.errors
    return {value_of(node) for node in unit.files[str(path)].nodes}


def value_of(part):
    if isinstance(part, Node):
        return type(part), *(value_of(getattr(part, each.name)) for each in fields(part))
    return tuple(map(value_of, part)) if type(part) in (tuple, dict) else part


@pytest.mark.parametrize("is_whole", [False, True])
@pytest.mark.parametrize("name", PROGRAMS)
def test_no_instantiation_loses_a_node(tmp_path, name, is_whole):
    each, shared = (parsed(tmp_path, PROGRAMS[name], is_whole=is_whole, shares_nodes=on) for on in (0, 1))
    assert each == shared


def test_a_statement_that_means_the_same_is_read_once(tmp_path, monkeypatch):
    program = "template <int N> void f(int i) { int j = i + N; see(j + 1); } void use() { f<0>(0); f<1>(0); }"
    operations, read = [], Reader._node

    def counting(reader, cursor):
        operations.extend([cursor] * (cursor.kind.name == "BINARY_OPERATOR"))
        return read(reader, cursor)

    monkeypatch.setattr(Reader, "_node", counting)
    parsed(tmp_path, program, is_whole=False, shares_nodes=True)
    assert len(operations) == 2  # in the template, and in its first instantiation
