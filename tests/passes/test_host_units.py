"""A header that a plain C++ unit reads keeps its attributes, its layouts and its own names."""

import subprocess

from support.hip import CLANG, RELEASE, ROCM, needs_hip

import astport

HEADER = """\
#include <cuda_runtime.h>
typedef double4 real4;
struct __align__(8) Pair { float low, high; };
class Body { public: struct Inner { float mass; real4 position; } inner; };
extern unsigned texture;
struct Mesh { unsigned texture; unsigned both() const; };
constexpr int2 kTile = {8, 4};
"""
SOURCE = """\
#include "types.h"
unsigned texture = X;
unsigned Mesh::both() const { return texture + ::texture; }
static_assert(alignof(Pair) == 8 && sizeof(Body) == 48 && kTile.y == 4, "");
"""


@needs_hip
def test_a_host_unit_compiles_with_cudas_layouts(tmp_path):
    (tmp_path / "types.h").write_text(HEADER)
    (source := tmp_path / "host.cpp").write_text(SOURCE)
    result = astport.translate(source, out=tmp_path / "out", rocm=RELEASE, flags=["-DX=3"])
    assert not result.plan.findings
    output = next(file.output for file in result.plan.files if file.source == source)
    flags = ["-x", "c++", "-std=c++14", "-DX=3", "-D__HIP_PLATFORM_AMD__", "-isystem", ROCM / "include"]
    done = subprocess.run([CLANG, *flags, "-fsyntax-only", output], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
