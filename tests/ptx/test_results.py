"""What lowered PTX computes, on the simulator."""

import math
import random
import struct

import pytest
from support.hip import COMPAT, compile_hip, needs_hip, simulate
from support.ptx import INTEGER_INSTRUCTIONS, port, read

from astport.passes.assembly import forms
from astport.passes.assembly.lowering import lower

pytestmark = needs_hip

HEADERS = "".join(f'#include "ptx/{path.name}"\n' for path in sorted(COMPAT.glob("ptx/*.h")))
REGISTERS = {"16": ("h", "unsigned short"), "32": ("r", "unsigned"), "64": ("l", "unsigned long long")}


def statement(instruction, result, inputs, values):
    """An asm statement that leaves its result in `out`. `values` are the inputs' expressions."""
    if "%" not in instruction:
        instruction += " " + ", ".join(f"%{index}" for index in range(len(inputs) + 1))
    registers = [REGISTERS[kind[1:]] for kind in inputs]
    operands = (
        f'"{letter}"(({c_type}){value})' for (letter, c_type), value in zip(registers, values, strict=False)
    )
    letter, c_type = REGISTERS[result[1:]]
    end = "" if instruction.endswith("}") else ";"
    return f'{c_type} out; asm("{instruction}{end}" : "={letter}"(out) : {", ".join(operands)});'


def run(tmp_path, bodies, rows, *flags, arch="gfx942"):
    """Runs each body in one thread for each row of inputs `in`. Gives each body's list of `out`."""
    blocks = "\n".join(f"{{ {body} *next++ = out; }}" for body in bodies)
    table = ", ".join("{" + ", ".join(f"{value}ull" for value in row) + "}" for row in rows)
    (tmp_path / "main.hip").write_text(f"""{HEADERS}#include <cstdio>
    __device__ const unsigned long long table[][4] = {{{table}}};
    __global__ void kernel(unsigned long long* next) {{
      const unsigned long long* in = table[threadIdx.x];
      next += threadIdx.x * {len(bodies)};
      {port(blocks)}
    }}
    int main() {{
      unsigned long long* all;
      (void)hipMallocManaged(&all, 8 * {len(bodies) * len(rows)});
      kernel<<<1, {len(rows)}>>>(all);
      (void)hipDeviceSynchronize();
      for (int i = 0; i < {len(bodies) * len(rows)}; ++i) printf("%llu ", all[i]);
    }}""")
    results = list(map(int, simulate(tmp_path / "main.hip", f"-I{COMPAT}", *flags, arch=arch).split()))
    return [results[index :: len(bodies)] for index in range(len(bodies))]


def integer_rows(count):
    chance = random.Random(1)
    edges = [0, 1, 2, 5, 16, 31, 32, 33, 63, 64, 200, 2**15, 2**31, 2**31 - 1, 2**63, 2**64 - 1]
    return [
        [chance.choice(edges) if chance.random() < 0.6 else chance.getrandbits(64) for _ in range(4)]
        for _ in range(count)
    ]


def test_integer_instructions_match_their_definitions(tmp_path):
    rows = integer_rows(512)
    values = [f"in[{index}]" for index in range(4)]
    results = run(tmp_path, [statement(*each[:3], values) for each in INTEGER_INSTRUCTIONS], rows)
    for (instruction, result, inputs, meaning), column in zip(INTEGER_INSTRUCTIONS, results, strict=True):
        for row, got in zip(rows, column, strict=True):
            wanted = meaning(*map(read, row, inputs))
            assert wanted is None or read(wanted, result) == read(got, result), (instruction, row)


def f32(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


# The instruction, the bits of its inputs, and those of its result. Each input is in a 32-bit register.
FLOAT_INSTRUCTIONS = [
    ("add.f32 %0, %1, 0f3F800000", [f32(2)], f32(3)),
    ("mul.rn.f32 %0, %1, -0.5", [f32(3)], f32(-1.5)),
    ("add.rp.f32", [f32(1), f32(2**-30)], f32(1) + 1),
    ("fma.rz.ftz.f32", [f32(1), f32(1), f32(-(2**-40))], f32(1) - 1),
    ("add.ftz.f32", [1, f32(-0.0)], 0),
    ("add.sat.f32", [f32(0.75), f32(0.5)], f32(1)),
    ("div.full.f32", [f32(1), f32(4)], f32(0.25)),
    ("rcp.approx.ftz.f32", [f32(8)], f32(0.125)),
    ("rsqrt.approx.f32", [f32(4)], f32(0.5)),
    ("ex2.approx.ftz.f32", [f32(-140)], 0),
    ("lg2.approx.f32", [f32(32)], f32(5)),
    ("min.f32", [f32(math.nan), f32(2)], f32(2)),
    ("max.NaN.f32", [f32(math.nan), f32(2)], 0x7FFFFFFF),
    ("min.f32", [f32(0), f32(-0.0)], f32(-0.0)),
    ("copysign.f32", [f32(-1), f32(5)], f32(-5)),
    ("set.neu.f32.f32", [f32(math.nan), 0], f32(1)),
    ("set.ne.u32.f32", [f32(math.nan), 0], 0),
    ("cvt.rni.s32.f32", [f32(2.5)], 2),
    ("cvt.rmi.s32.f32", [f32(-0.25)], 0xFFFFFFFF),
    ("cvt.rzi.u32.f32", [f32(1e20)], 0xFFFFFFFF),
    ("cvt.rni.sat.s8.f32", [f32(-300)], 0xFFFFFF80),
    ("cvt.rpi.f32.f32", [f32(1.25)], f32(2)),
    ("cvt.rz.f32.u32", [0xFFFFFFFF], f32(2**32) - 1),
    ("cvt.rn.f16x2.f32", [f32(1), f32(2)], 0x3C004000),
    ("cvt.rz.relu.bf16x2.f32", [f32(1.999), f32(-2)], 0x3FFF0000),
    ("sub.f16x2", [0x64056403, 0x64006400], 0x45004200),
    ("fma.rn.bf16x2", [0x3F883F88, 0x3F883F88, 0x80800080], 0x3F903F91),  # a tie, but for a tiny addend
    ("fma.rn.bf16x2", [0x40004040, 0x40004000, 0x3F803F80], 0x40A040E0),
    ("fma.rn.relu.f16x2", [0x4000C000, 0x40004000, 0], 0x44000000),
    ("{ .reg .f16 h; cvt.rn.f16.f32 h, %1; neg.f16 h, h; cvt.f32.f16 %0, h; }", [f32(2049)], f32(-2048)),
    ("{ .reg .f64 d; cvt.f64.f32 d, %1; add.f64 d, d, 0.1; cvt.rm.f32.f64 %0, d; }", [0], f32(0.1) - 1),
]


def test_floating_point_instructions_give_known_results(tmp_path):
    bodies = [statement(text, "b32", ["b32"] * len(bits), bits) for text, bits, _ in FLOAT_INSTRUCTIONS]
    for (text, _, wanted), (got,) in zip(FLOAT_INSTRUCTIONS, run(tmp_path, bodies, [[0]]), strict=True):
        assert got == wanted, text


def among(lane, members):
    """The threads of a lane's warp, as lane numbers and as indexes."""
    return [(other % 32, other) for other in members if other // 32 == lane // 32]


@pytest.mark.parametrize(
    ("arch", "flags"), [("gfx942", []), ("gfx1100", []), ("gfx942", ["-DASTPORT_NATIVE_WARP"])]
)
def test_warp_instructions_keep_to_32_lanes(tmp_path, arch, flags):
    threads = range(96)
    data = [row[0] % 4 for row in integer_rows(len(threads))]
    vote = "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
    meanings = {
        "shfl.sync.bfly.b32 %0, %1, 5, 31, -1": lambda i: data[i ^ 5],
        "shfl.sync.down.b32 %0, %1, 3, 0x181f, -1": lambda i: data[i + 3 if i % 8 < 5 else i],
        "shfl.sync.up.b32 %0, %1, 2, 0x1000, -1": lambda i: data[i - 2 if i % 16 > 1 else i],
        "shfl.sync.idx.b32 %0, %1, 41, 0x1c1f, -1": lambda i: data[i // 4 * 4 + 1],
        vote: lambda i: sum(1 << lane for lane, other in among(i, threads) if data[other]),
        "match.any.sync.b32 %0, %1, -1": lambda i: sum(
            1 << lane for lane, other in among(i, threads) if data[other] == data[i]
        ),
        "redux.sync.add.u32 %0, %1, -1": lambda i: sum(data[other] for _, other in among(i, threads)),
        "{ .reg .pred p; setp.eq.u32 p, %1, 1; mov.u32 %0, 0; @p activemask.b32 %0; }": lambda i: (
            (data[i] == 1) * sum(1 << lane for lane, other in among(i, threads) if data[other] == 1)
        ),
        "{ .reg .pred p; setp.eq.u32 p, %1, 1; barrier.red.popc.aligned.u32 %0, 0, p; }": lambda i: (
            data.count(1)
        ),
        "mov.u32 %0, %%lanemask_ge": lambda i: 2**32 - 2 ** (i % 32),
        "mov.u32 %0, %%warpid": lambda i: i // 32,
    }
    bodies = [statement(text, "b32", ["b32"], ["in[0]"]) for text in meanings]
    results = run(tmp_path, bodies, [[value] for value in data], *flags, arch=arch)
    for (text, meaning), column in zip(meanings.items(), results, strict=True):
        assert column == list(map(meaning, threads)), text


def every_call():
    """One call of each function that the table of forms names, and of each that other lowerings spell."""
    for opcode, form in forms.forms().items():
        mask = opcode.name in ("match", "redux")
        yield f"astport::ptx::{form.function}({', '.join(['r'] * (form.inputs + mask))})"
    numbers = [*forms.INTEGER_TYPES, "f16", "bf16", "f32", "f64"]
    templates = [f"cvt.sat.{to}.{source} %0, %0" for to in numbers for source in numbers]
    for kind in (*forms.SCALARS, "b8", "s8", "u8"):
        templates += [f"ld.acquire.gpu.{kind} %0, [%0]", f"st.release.cta.shared.{kind} [%0], %0"]
        templates += [f"ld.cs.{kind} %0, [%0]", f"st.volatile.v2.{kind} [%0], {{%0, %0}}"]
    templates += ["membar.gl", "fence.sc.sys", "prefetch.global.L2 [%0]", "cvta.to.shared.u64 %0, %0"]
    templates += ["cp.async.cg.shared.global.L2::128B [%0], [%0], 16, %0", "match.all.sync.b64 %0|_, %0, -1"]
    templates += [
        f"mov.u64 %0, %%{name}" for name in ("clock64", "clock_hi", "globaltimer_lo", "smid", "nwarpid")
    ]
    yield from (code.replace("%0", "r") for code in lower(";".join(templates)).statements)


def test_every_form_has_its_function(tmp_path):
    calls = ";\n".join(every_call())
    (tmp_path / "all.hip").write_text(
        f"{HEADERS}__device__ void all(unsigned long long r) {{\n{calls};\n}}\n"
    )
    compile_hip(tmp_path / "all.hip", f"-I{COMPAT}", "--cuda-device-only", "-std=c++14", syntax_only=True)


def test_the_optimiser_leaves_what_a_hand_port_would(tmp_path):
    kernel = """__global__ void kernel(uint4* data) {
      uint4 a;
      asm("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
          : "=r"(a.x), "=r"(a.y), "=r"(a.z), "=r"(a.w) : "l"(data + threadIdx.x));
      asm("add.cc.u32 %0, %0, %1;" : "+r"(a.x) : "r"(a.z));
      asm("addc.u32 %0, %0, %1;" : "+r"(a.y) : "r"(a.w));
      asm("prmt.b32 %0, %1, %2, 0x5140;" : "=r"(a.z) : "r"(a.x), "r"(a.y));
      data[threadIdx.x] = a;
    }"""
    (tmp_path / "cost.hip").write_text(HEADERS + port(kernel))
    assembly = compile_hip(tmp_path / "cost.hip", f"-I{COMPAT}", assembly=True)
    assert "_load_dwordx4" in assembly
    assert assembly.count("v_perm_b32") == 1
    assert ".amdhsa_group_segment_fixed_size 0" in assembly  # the carry flag stayed in a register
