"""Builds and runs the two sides: NVIDIA's code on the CPU, and astport's port on the simulator."""

import shutil
import struct
import subprocess
from pathlib import Path

from support.hip import CLANG, RELEASE, simulate

import astport
from astport.target.toolkit import wheel_toolkit

from . import libdevice
from .operands import ARITY, ORDER, ROWS, packed

HERE = Path(__file__).parent
SIZES = [f"-DROWS={ROWS}", f"-DARITY={ARITY}"]
_MOST_RESULTS = 8 * ROWS
_ON_THE_CPU = """
int main() {{
  static Bits in[ROWS * ARITY], words[{most}];
  static char letters[{most}];
  Record out = {{words, letters}};
  answer({count}, in, &out, [&](int probe) {{
    for (int row = 0; row < ROWS; ++row) switch (probe) {{ {cases} }}
  }});
}}
"""
_PORTED = """
__global__ void on_device(int probe, const Bits* all, Record* results) {{
  Record& out = *results;
  const Bits* in = all;
  for (int row = 0; row < ROWS; ++row) switch (probe) {{ {cases} }}
}}
int main(int arguments, char**) {{
  Bits* in;
  Record* results;
  cudaMallocManaged(&in, ROWS * ARITY * sizeof(Bits));
  cudaMallocManaged(&results, sizeof(Record));
  cudaMallocManaged(&results->words, {most} * sizeof(Bits));
  cudaMallocManaged(&results->letters, {most});
  Record& out = *results;
  answer({count}, in, results, [&](int probe) {{
    if (arguments == 1) on_device<<<1, 1>>>(probe, in, results);
    else for (int row = 0; row < ROWS; ++row) switch (probe) {{ {host_cases} }}
    cudaDeviceSynchronize();
  }});
}}
"""


def _function(number, probe, spaces, code):
    kinds = ("int" if kind == ORDER else kind for kind in probe.operands)
    reads = "".join(f"auto {'abcd'[at]} = operand<{kind}>(in[{at}]); " for at, kind in enumerate(kinds))
    head = f"{spaces} __attribute__((noinline)) void probe_{number}(const Bits* in, Record& put)"
    return f"{head} {{ {reads}{code} }}\n"


def _cases(numbers):
    return "".join(
        f"\n    case {number}: probe_{number}(in + row * ARITY, out); break;" for number in numbers
    )


def _results(command, probes):
    """Each probe's type letters and bits."""
    given = b"".join(packed(probe.operands) for probe in probes)
    output = subprocess.run(command, input=given, capture_output=True, check=True, timeout=300).stdout
    found, at = [], 0
    for _ in probes:
        [count] = struct.unpack_from("<Q", output, at)
        found.append((output[at + 8 : at + 8 + count].decode(), output[at + 8 + count : at + 8 + 9 * count]))
        at += 8 + 9 * count
    return found


def nvidia_results(probes, folder):
    functions = (_function(at, each, "", each.reference or each.code) for at, each in enumerate(probes))
    main = _ON_THE_CPU.format(most=_MOST_RESULTS, count=len(probes), cases=_cases(range(len(probes))))
    (folder / "nvidia.cpp").write_text(f'#include "ptx_on_cpu.h"\n{"".join(functions)}{main}')
    (folder / "libdevice.ll").write_text(libdevice.module())
    includes = [f"-I{each}" for each in (HERE, *wheel_toolkit().folders)]
    # Code for the other setting of `ftz` is never reached, and has no stand-ins.
    flags = [
        "-std=c++17",
        "-w",
        "-ffp-contract=off",
        "-frounding-math",
        "-Wl,--unresolved-symbols=ignore-all",
        "-static",
    ]
    sources = ["nvidia.cpp", "libdevice.ll"]
    subprocess.run([CLANG, *flags, *SIZES, *includes, *sources, "-o", "nvidia"], cwd=folder, check=True)
    return _results([folder / "nvidia"], probes)


def ported_results(probes, folder):
    """The results on the device, and those on the host."""
    spaces = {True: "__host__ __device__", False: "__device__"}
    functions = (_function(at, each, spaces[each.is_on_host], each.code) for at, each in enumerate(probes))
    main = _PORTED.format(
        most=_MOST_RESULTS,
        count=len(probes),
        cases=_cases(range(len(probes))),
        host_cases=_cases(at for at, each in enumerate(probes) if each.is_on_host),
    )
    (source := folder / "cuda/sweep.cu").parent.mkdir()
    source.write_text(f'#include "record.h"\n{"".join(functions)}{main}')
    shutil.copy(HERE / "record.h", source.parent)
    result = astport.translate(source.parent, out=folder / "hip", flags=SIZES, rocm=RELEASE)
    assert not result.blockers, result.blockers
    [output] = (file.output for file in result.plan.files if file.source == source)
    simulate(output, *SIZES, "-ffp-contract=off", "-o", folder / "ported")
    return _results([folder / "ported"], probes), _results([folder / "ported", "host"], probes)
