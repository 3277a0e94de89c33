"""The choice of precompiled headers."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.trees import make_tree

import astport
from astport.analysis.header_costs import headers_to_share
from astport.analysis.parse_tasks import analyse
from astport.analysis.pool import Pool
from astport.analysis.precompiled import share_headers
from astport.analysis.units import Unit
from astport.frontend.libclang import file_name, inclusions, parse
from astport.frontend.parse import _flags
from astport.frontend.requests import Environment
from astport.target.behaviour import BEHAVIOUR
from astport.target.toolkit import wheel_toolkit

NAMES = ["stdio.h", "map", "iostream", "cuda/barrier", "cooperative_groups.h", "thrust/sort.h", "sdk/a.h"]


def headers_of(*names, language="cuda"):
    return headers_to_share(dict.fromkeys(names, frozenset()), language)


def chains(share, above=()):
    """Each unit, with the headers of each precompiled header that it builds on."""
    yield from ((unit, above) for unit in share.units)
    for child in share.children:
        yield from chains(child, (*above, child.headers))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(NAMES), unique=True), min_size=1, max_size=60))
def test_each_unit_gets_a_short_chain_of_headers_that_it_reads_anyway(includes):
    headers = {Unit(None): headers_of(*names) for names in includes}
    found = list(chains(share_headers(headers, "cuda", ["sdk/a.h"], project_size=len(headers))))
    assert len(found) == len(headers) == len(dict(found))
    for unit, chain in found:
        shared = [header for layer in chain for header in layer]
        assert len(chain) <= 3 and len(shared) == len(set(shared)) and set(shared) <= set(headers[unit])


def test_libraries_with_one_core_share_it():
    includes = 3 * [["thrust/sort.h"], ["cooperative_groups.h"], ["cuda/pipeline"]]
    headers = {Unit(None): headers_of(*names) for names in includes}
    (core,) = share_headers(headers, "cuda", project_size=len(headers)).children
    assert "cuda/std/atomic" in core.headers and len(list(core.all_units())) == len(headers)


def test_a_header_brings_only_those_that_it_includes():
    assert headers_of("thrust/version.h").keys() == {"thrust/version.h"}
    assert headers_of("math.h", language="c").keys() == {"math.h"}


@pytest.mark.thorough
@pytest.mark.parametrize("language", ["host", "cuda"])
def test_the_listed_headers_include_what_the_table_says(tmp_path, language):
    toolkit = wheel_toolkit()
    environment = Environment("cuda" if language == "cuda" else "c++", ("-std=c++17",), toolkit, (), ())

    def read(header):
        (source := tmp_path / "a.cu").write_text(f"#include <{header}>\n")
        unit = parse(str(source), _flags(environment, (), str(tmp_path), None), 0, instantiate=False)
        return {file_name(each) for each, _, _ in inclusions(unit)}

    examples = {"cooperative_groups/*": "cooperative_groups/scan.h", "cub/*": "cub/warp/warp_scan.cuh"}
    thrust = {"thrust/sort.h": BEHAVIOUR["precompiled"]["thrust"]} if language == "cuda" else {}
    for header, entry in (BEHAVIOUR["precompiled"][language] | thrust).items():
        header = examples.get(header, header)
        # The wheels have no libraries, which the catalog stands in for.
        paths = read(header) if "includes" in entry else ()
        for name in entry["includes"] if paths else ():
            assert any(path.endswith(f"/{name}") for path in paths), (header, name)


@pytest.mark.parametrize(
    ("condition", "is_shared"),
    [
        ("#ifdef WITH_GPU", True),
        ("#if defined(OTHER_VENDOR)\n#elif __CUDACC__ && CUDART_VERSION >= 11000", True),
        ("#ifndef WITH_GPU", False),
        ("#ifdef __SSE2__", False),
        ("#define _GLIBCXX_DEBUG\n#ifdef WITH_GPU", False),
    ],
)
def test_a_conditional_header_serves_only_units_that_read_it(tmp_path, monkeypatch, condition, is_shared):
    bases = []
    submit = Pool.submit

    def recording(pool, function, *arguments, **options):
        bases.extend(arguments[1:2] if function is analyse else ())
        submit(pool, function, *arguments, **options)

    monkeypatch.setattr(Pool, "submit", recording)
    make_tree(tmp_path, {"a.cu": f"{condition}\n#include <map>\n#endif\n__global__ void k() {{}}\n"})
    astport.plan(tmp_path / "a.cu", flags=["-DWITH_GPU"], out=tmp_path / "port")
    assert ["map" in each.headers for each in bases] == [is_shared]


LATE_LOADING = """
import sys
from astport.analysis.cache import Cache
from astport.frontend.libclang import Id, below, parse, referenced
from astport.frontend.parse import _flags, precompile
from astport.frontend.requests import Environment
from astport.target.toolkit import wheel_toolkit

folder, environment = sys.argv[1], Environment("c++", ("-std=c++17",), wheel_toolkit(), (), ())
base = precompile(environment, ["chrono", "vector"], None, folder, Cache(folder))
unit = parse(f"{folder}/a.cpp", _flags(environment, (), folder, base), 0, instantiate=False)


def load(depth):
    if depth:
        return sum(map(load, [depth - 1]))  # each level leaves other bytes on the C stack
    return len(below(referenced(names.pop()), [Id.CXX_METHOD]))


names = below(unit.cursor, [Id.TEMPLATE_REF])
print(sum(map(load, range(len(names)))) > 0)
"""


def test_a_walk_can_load_definitions_from_a_precompiled_header(tmp_path):
    names = ("vector<T>", "chrono::duration<T>", "chrono::time_point<T>", "pair<T, T>", "allocator<T>")
    fields = "".join(f"std::{name} field{at}; " for at, name in enumerate(names))
    make_tree(tmp_path, {"a.cpp": f"template <class T> struct A {{ {fields} }};"})
    assert subprocess.check_output([sys.executable, "-c", LATE_LOADING, tmp_path], text=True) == "True\n"
