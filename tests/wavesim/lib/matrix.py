"""Define each MFMA intrinsic as a call of the runtime, with its vectors in memory."""

import re

from .ir import Symbol

ELEMENTS = ["f32", "f64", "f16", "bf16", "xf32", "i8", "i32"]  # in the order of runtime/matrix.cpp
MFMA = re.compile(
    r"llvm\.amdgcn\.mfma\.(f32|f64|i32)\.(\d+)x\d+x(\d+)\.?"
    r"(f32|f64|f16|bf16(?=\.1k)|xf32|i8)(\.1k)?$"
)
DECLARATION = "declare void @wavesim_mfma(i32, i32, i32, i32, i32, i32, ptr, ptr, ptr)"


def define(symbols: dict[str, Symbol]) -> None:
    for name, symbol in symbols.items():
        if not (shape := MFMA.match(name)):
            continue
        a, b, sums = symbol.parameters()[:3]
        if not (outputs := re.match(r"<(\d+) x", sums)):
            continue  # The 4x4x4 form on doubles has a layout of its own.
        numbers = [ELEMENTS.index(shape[4]), ELEMENTS.index(shape[1]), shape[2], shape[3], outputs[1]]
        symbol.head = f"define internal {sums} @{name}({a} %a, {b} %b, {sums} %c, i32 %x, i32 %y, i32 %z) {{"
        for value, kind in ("a", a), ("b", b), ("c", sums):
            symbol.body += [f"  %at.{value} = alloca {kind}", f"  store {kind} %{value}, ptr %at.{value}"]
        symbol.body += [
            "  %xy = or i32 %x, %y",
            "  %xyz = or i32 %xy, %z",
            f"  call void @wavesim_mfma({', '.join(f'i32 {n}' for n in numbers)},"
            " i32 %xyz, ptr %at.a, ptr %at.b, ptr %at.c)",
            f"  %d = load {sums}, ptr %at.c",
            f"  ret {sums} %d",
        ]
