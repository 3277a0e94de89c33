from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from astport.model.options import Options
from astport.passes.context import FileContext
from astport.passes.engine import translate
from astport.passes.file import File
from astport.passes.registry import interests
from astport.rewriter.merge import apply
from astport.target.catalog import Catalog
from astport.target.target import Target
from astport.text import Source
from astport.text.conditions import holds

WORDS = rb"""( ) { } [ ] < > <<< >>> , ; : :: . -> * & = ## # " ' /* */ // \ 1 k x R"( )" asm operator
namespace using template case switch dim3 cudaMalloc cudaError_t CUresult cub __global__ __device__
__CUDA_ARCH__ warpSize __launch_bounds__ cudaSuccess register min float2 defined dlsym struct typedef
auto if else for do while return enum class const int half
static_cast ? ! + ~ ... __syncthreads __shared__ threadIdx decltype"""
DIRECTIVES = [b"\n#if ", b"\n#ifdef ", b"\n#else\n", b"\n#endif\n", b"\n#define ", b"\n#include "]
PIECES = [*WORDS.split(), *DIRECTIVES, b"\n", b"\r\n", b"\xff"]
soup = st.lists(st.sampled_from(PIECES), max_size=25).map(b" ".join)
TARGET = Target(Options(), Catalog.load())
WATCHED = interests(TARGET).watched


@settings(derandomize=True, deadline=None, max_examples=200)
@given(soup | st.binary(max_size=40))
def test_gaps_and_words_make_up_the_text(text):
    source = Source(Path(), text)
    assert b"".join(gap + word for gap, word in zip(source.gaps, source.words, strict=True)) == text
    assert all(text.startswith(word, start) for word, start in zip(source.words, source.starts, strict=True))


@settings(derandomize=True, deadline=None, max_examples=600)
@given(soup)
def test_no_text_breaks_the_passes(text):
    result = translate(File(Source(Path("a.cu"), text), FileContext(needs_runtime=True), TARGET, WATCHED))
    assert b"hip/hip_runtime.h" in apply(text, result.fixes)
    assert all(0 <= finding.span.start <= len(text) for finding in result.findings)


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("if ON && !OFF", True),
        ("if defined OFF || (ON + 1) * 2 == 0x4", True),
        ("if OTHER && OFF", False),
        ("if OTHER || ON", True),
        ("if OTHER(1, (2)) && ON", None),
        ("if defined(OTHER)", None),
        ("if ON >= 010L", False),
        ("ifndef OFF", True),
        ("if ON ? 1 : 0", None),
        ("if 1 / OFF", None),
        ("if (", None),
    ],
)
def test_conditions_with_unknown_macros(condition, expected):
    source = Source(Path(), b"#" + condition.encode())
    assert holds(source, source.directives[0], {b"ON": 1, b"OFF": None}) is expected


@pytest.mark.parametrize(
    ("text", "is_guarded"),
    [
        (b"#ifndef A\n#define A\nint a;\n#endif\n", True),
        (b"// note\n#pragma once\n#if !defined(A)\n#define A 1\n#endif // A", True),
        (b"#ifndef A\n#define B\n#endif\n", False),
        (b"#ifndef A\n#define A\n#endif\nint a;\n", False),
        (b"#ifndef A\n#define A\n#else\n#endif\n", False),
    ],
)
def test_include_guard(text, is_guarded):
    assert (Source(Path(), text).guard is not None) == is_guarded
