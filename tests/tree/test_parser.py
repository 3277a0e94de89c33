from pathlib import Path

import pytest

from astport.text import Source
from astport.text.macros import Definition, Macros
from astport.tree.nodes import Call, Function, InitList, Launch, NameUse, Variable, descendants
from astport.tree.parser import parse
from astport.tree.reader import Surroundings


def nodes(text, kind, **known):
    source = Source(Path(), text.encode())
    macros = Macros(Definition.of(source, each) for each in source.macros)
    roots = parse(source, Surroundings(macros, **known)).roots
    return [each for root in roots for each in descendants(root, kind)]


def test_a_functions_spaces_come_through_macros():
    text = "#define BOTH __host__ __device__\nnamespace a { BOTH float f(const float* p, int n = 1) {} }"
    (function,) = nodes(text, Function)
    assert (function.name, function.context.spaces) == ("a::f", {"__host__", "__device__"})
    assert [each.name for each in function.parameters] == ["p", "n"]
    assert function.parameters[0].type.pointee.is_const


def test_types_come_through_typedefs_and_auto():
    *_, last = nodes("typedef float real; typedef real row[4]; row r; auto x = r[1];", Variable)
    assert (last.name, last.type.name) == ("x", "float")


def test_a_name_resolves_to_the_innermost_declaration():
    text = "int n; void f() { float n; { char n; } g(n); }"
    (use,) = (each for each in nodes(text, NameUse) if each.name == "n")
    assert use.declaration.type.name == "float"


@pytest.mark.parametrize(
    ("expression", "count"),
    [("g(h<1, 2>(x))", 1), ("g(x < 1, 2 > (x))", 2), ("g([=] { return 1, 2; })", 1), ("g(T{1, 2}, 3)", 2)],
)
def test_arguments_are_split_as_a_compiler_would(expression, count):
    call = nodes(f"void f(int x) {{ {expression}; }}", Call)[0]
    assert (call.name, len(call.arguments)) == ("g", count)


def test_every_branch_and_macro_body_is_read():
    text = "#define RUN(k) k<<<1, 2>>>(0)\nvoid f() {\n"
    text += "#if A\nif (a) {\n#else\nif (b) { k<<<3, 4, 5>>>();\n#endif\n}}"
    assert sorted(len(each.configuration) for each in nodes(text, Launch)) == [2, 3]


def test_a_function_typedef_holds_no_expression():
    (alias,) = nodes("typedef int CONVENTION Reader(Buffer *b, int n);", Variable)
    assert (alias.name, alias.children) == ("Reader", ())


def test_a_long_table_of_numbers_gets_no_nodes():
    numbers = ", ".join(map(str, range(500)))
    assert nodes(f"int a[] = {{{numbers}}};", InitList) == []
    assert len(nodes(f"int a[] = {{{numbers}, n}};", InitList)) == 1


def test_a_host_statement_with_no_site_is_skipped():
    text = "void f() { first(); second(); } __device__ void g() { third(); }"
    assert [each.name for each in nodes(text, Call, sites=[text.index("second")])] == ["second", "third"]
