"""NVIDIA's device math library, from its wheel, as a module for the CPU."""

import re
import subprocess
from functools import cache
from pathlib import Path

from support.hip import CLANG

from astport.target.toolkit import wheel_toolkit

_SUFFIXES = {"f32": "f", "f64": "d"}
_ASM = re.compile(r'asm "([^"]*)", "([^"]*)"')
_INSTRUCTION = re.compile(r"\b(?!reg|mov)[a-z]+(?:\.\w+)+")


def _stub(instruction):
    """The function of ptx_on_cpu.h that stands for an instruction."""
    return "@ptx_" + "_".join(_SUFFIXES.get(part, part) for part in instruction.split("."))


def _call_for_asm(found):
    text, constraints = found[1].replace("\\0A", " ").replace("\\09", " "), found[2].split(",")
    name = _stub(_INSTRUCTION.search(text)[0])
    if not constraints[1].startswith("="):
        return name
    return f"{name}_{len(constraints) - 2 if constraints[0] == '=l' else 'narrow'}"


@cache
def module():
    """Its LLVM IR, with a call in place of each PTX instruction, under nvcc's default settings."""
    folders = (Path(folder).parent / "nvvm/libdevice" for folder in wheel_toolkit().folders)
    bitcode = next(path for folder in folders for path in folder.glob("*.bc"))
    text = subprocess.check_output(
        [CLANG, "-w", "--target=nvptx64", "-S", "-emit-llvm", "-o", "-", bitcode], text=True
    )
    text = re.sub(
        r"(?m)^(target|attributes|!|declare .*nvvm).*|,? addrspace\(\d\)| #\d+|, ![\w.]+ !\d+", "", text
    )
    text = re.sub(
        r"(?m)^define (?=.*@__nv_)", "define linkonce_odr ", text.replace("addrspacecast", "bitcast")
    )
    settings = dict(re.findall(r'(@[\w.]+) = .* c"__CUDA_(\w+)', text))
    values = {"FTZ": 0, "PREC_SQRT": 1, "ARCH": 800}
    text = re.sub(
        r"call i32 @__nvvm_reflect\(.*?(@[\w.]+).*", lambda m: f"add i32 0, {values[settings[m[1]]]}", text
    )
    text = re.sub(r"@llvm\.nvvm\.([\w.]+)", lambda m: _stub(m[1]), _ASM.sub(_call_for_asm, text))
    return text + "".join(f"declare void {name}()\n" for name in sorted({*re.findall(r"@ptx_\w+", text)}))


@cache
def names():
    """Its functions, less their prefix."""
    return set(re.findall(r"@__nv_(\w+)", module()))
