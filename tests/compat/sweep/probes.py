"""What is tried: each function that NVIDIA's headers declare and the catalog ports, and the operators."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from astport.target.catalog import Catalog, Kind
from astport.target.toolkit import wheel_toolkit

from . import libdevice
from .operands import ORDER


class Probe(NamedTuple):
    name: str
    operands: tuple[str, ...]  # the types of a, b, c and d
    code: str  # gives its results to `put`
    reference: str = ""  # for the CPU, if that cannot run the code itself
    is_on_host: bool = False  # too


INTEGERS = ["char", "signed char", "unsigned char"]
INTEGERS += [sign + size for size in ("short", "int", "long", "long long") for sign in ("", "unsigned ")]
HALVES = {"__half": "__half2", "__nv_bfloat16": "__nv_bfloat162"}
_MATH_HEADERS = ("crt/math_functions.h", "crt/device_functions.h", "crt/device_double_functions.h")
_WORDS = r"unsigned|signed|long|short|int|char|float2?|double|bool|void|__half2?|__nv_bfloat162?|cu\w*Complex"
_TYPE = f"(?:(?:{_WORDS}) )+"
_DECLARATION = re.compile(rf"(?m)^(.*?)\b({_TYPE})(?:__cdecl )?(\w+)\s*\(([^()]*)\)")
_PARAMETER = re.compile(rf" ?({_TYPE})(\*?) ?\w* ?")
# libdevice's names, where they are not CUDA's less the underscores.
_IN_LIBDEVICE = {
    "__isnan": "isnand", "__isinf": "isinfd", "__finite": "isfinited", "labs": "llabs",
    "lrint": "llrint", "lrintf": "llrintf", "lround": "llround", "lroundf": "llroundf", "fdividef": "fdiv_rn",
}  # fmt: skip
_WRITTEN_OUT = {
    "scalbln": "std::scalbln(a, b)",
    "scalblnf": "std::scalbln(a, b)",
    "__funnelshift_l": "u32((Bits(b) << 32 | a) << c % 32 >> 32)",
    "__funnelshift_lc": "u32((Bits(b) << 32 | a) << (c < 32 ? c : 32) >> 32)",
    "__funnelshift_r": "u32((Bits(b) << 32 | a) >> c % 32)",
    "__funnelshift_rc": "u32((Bits(b) << 32 | a) >> (c < 32 ? c : 32))",
}
_DOUBLE_PAIRS = {"a": "make_double2(a, b)", "b": "make_double2(c, d)", "c": "make_double2(d, a)"}
_ON_HALVES = {"rcp": "1 / {}", "rsqrt": "1 / sqrt({})", "__hfma": "fused({}, {}, {})"}


class Signature(NamedTuple):
    name: str
    result: str
    parameters: tuple[str, ...]
    is_on_host: bool


def _plain(kind):
    return re.sub(r"\b(short|long) int", r"\1", kind.strip())


@cache
def _header(name):
    [path, *_] = (path for folder in wheel_toolkit().folders if (path := Path(folder, name)).exists())
    return re.sub(r"[ \t]+", " ", re.sub(r"(?s)/\*.*?\*/|\bconst\b", "", path.read_text(errors="replace")))


def _signatures(catalog, *headers):
    """The functions of numbers that these headers declare, and that have a twin."""
    found = {}
    for head, result, name, listed in _DECLARATION.findall("\n".join(map(_header, headers))):
        parameters = [
            _PARAMETER.fullmatch(each.replace("*", " * ").replace("  ", " ") + " ")
            for each in listed.replace("\n", "").split(",")
        ]
        if (
            all(parameters)
            and (symbol := catalog.get(name))
            and symbol.hip_name
            and "long double" not in listed
        ):
            kinds = tuple(_plain(each[1]) + each[2] for each in parameters)
            is_on_host = "HOSTDEVICE" in head or "__host__" in head
            found.setdefault((name, kinds), Signature(name, _plain(result), kinds, is_on_host))
    return [each for each in found.values() if not {"void", "void*", "char*"} & {*each.parameters}]


def _call(signature, callee):
    """The operands' types, and the code that records the result and whatever is returned through pointers."""
    if signature.parameters[0] == "int" and signature.parameters[-1].endswith("*"):
        element = signature.parameters[1].rstrip("*")
        code = f"{element} all[] = {{a, b, c, d}}; put({callee}(4, all)); put({callee}(1, all));"
        return (element,) * 4, code
    named = list(zip("abcd", signature.parameters, strict=False))
    outputs = {f"{name}_out": kind.rstrip("*") for name, kind in named if kind.endswith("*")}
    call = f"{callee}({', '.join(f'&{name}_out' if kind.endswith('*') else name for name, kind in named)})"
    code = "".join(f"{kind} {name}; " for name, kind in outputs.items())
    # HIP's tests for a class of number return bool.
    call = f"+{call}" if signature.result == "int" else call
    code += f"{call};" if signature.result == "void" else f"put({call});"
    operands = [kind for kind in signature.parameters if not kind.endswith("*")]
    if re.fullmatch("[jy]nf?", signature.name):
        operands[0] = ORDER
    defined = " % 8" if "remquo" in signature.name else ""  # only the quotient's last three bits are
    return tuple(operands), code + "".join(f" put({name}{defined});" for name in outputs)


def _in_libdevice(signature):
    name, stem = signature.name, signature.name.strip("_")
    floats = {each.rstrip("*") for each in signature.parameters} & {"float", "double"}
    if name == "abs":
        return {"int": "abs", "float": "fabsf", "double": "fabs"}.get(signature.parameters[0], "llabs")
    if signature.parameters[-1] == "int" and name == "pow":
        return "powif" if floats == {"float"} else "powi"
    is_mixed = len(floats) > 1 and stem == name
    is_for_windows = (name, signature.parameters[-1]) == ("scalbn", "float")
    if is_mixed or is_for_windows or name in ("min", "max"):  # _overloads has such calls
        return None
    names = (name + "f" * (floats == {"float"}), name)
    choices = (
        *map(_IN_LIBDEVICE.get, names),
        f"fast_{stem}" * (stem != name),
        *(each.strip("_") for each in names),
    )
    return next((each for each in choices if each in libdevice.names()), None)


def _math(catalog):
    for each in _signatures(catalog, *_MATH_HEADERS, "sm_20_intrinsics.h", "sm_32_intrinsics.h"):
        operands, code = _call(each, each.name)
        if each.name in _WRITTEN_OUT:
            yield Probe(each.name, operands, code, f"put({_WRITTEN_OUT[each.name]});")
        elif twin := _in_libdevice(each):
            alias = re.sub(r"\W", "_", f"nv {each.name} {each.parameters}")
            declared = f'{each.result} {alias}({", ".join(each.parameters)}) asm("__nv_{twin}"); '
            yield Probe(each.name, operands, code, declared + _call(each, alias)[1])


def _overloads():
    """Calls whose result has the type and the value of libdevice's function, after the usual conversions."""
    for name, operands, result, twin in (
        ("std::expm1", ("float",), "float", "expm1f"),
        ("std::log1p", ("double",), "double", "log1p"),
        ("std::ilogb", ("double",), "int", "ilogb"),
        ("sqrt", ("int",), "double", "sqrt"),
        ("rsqrt", ("int",), "double", "rsqrt"),
        ("fmax", ("float", "double"), "double", "fmax"),
        ("fmod", ("float", "int"), "double", "fmod"),
        ("atan2", ("int", "float"), "double", "atan2"),
        ("min", ("float", "float"), "float", "fminf"),
        ("max", ("double", "float"), "double", "fmax"),
        ("min", ("int", "unsigned int"), "unsigned", "umin"),
        ("max", ("long long", "unsigned long long"), "Bits", "ullmax"),
    ):
        kinds = ["double" if "ilogb" in name else result] * len(operands)
        listed = ", ".join("ab"[: len(operands)])
        declared = f'{result} mixed_{twin}({", ".join(kinds)}) asm("__nv_{twin}");'
        word = name.removeprefix("std::")
        yield Probe(word, operands, f"put({name}({listed}));", f"{declared} put(mixed_{twin}({listed}));")


def _half_functions(catalog):
    for each in _signatures(catalog, "cuda_fp16.h", "cuda_bf16.h", "cuComplex.h"):
        operands, code = _call(each, each.name)
        stem = re.sub(r"^h2?|(?<=fma)2$", "", each.name)
        if any("*" in kind for kind in each.parameters):
            continue
        if each.is_on_host and "cuDoubleComplex" in operands:
            pairs = re.sub(r"\b[abc]\b", lambda found: _DOUBLE_PAIRS[found[0]], code)
            yield Probe(each.name, ("double",) * 4, pairs, is_on_host=True)
        elif each.is_on_host:
            yield Probe(each.name, operands, code, is_on_host=True)
        elif stem in _ON_HALVES or each.name.startswith("h"):
            element = next(one for one, two in HALVES.items() if each.result in (one, two))
            formula = _ON_HALVES.get(stem, stem.removesuffix("_approx") + "({})")
            parts = [""] if element == each.result else [".x", ".y"]
            values = (formula.format(*(f"wide({name}{part})" for name in "abc")) for part in parts)
            yield Probe(each.name, operands, code, " ".join(f"put({element}({value}));" for value in values))


def _operators():
    for kind in (*HALVES, *HALVES.values()):
        for symbol in ("+", "-", "*", "/", "==", "!=", "<", "<=", ">", ">="):
            assigned = f" a {symbol}= b; put(a);" * (symbol in "+-*/")
            yield Probe(f"operator{symbol}", (kind, kind), f"put(a {symbol} b);{assigned}", is_on_host=True)
        for code in ("put(+a); put(-a);", "put(a++); put(++a);", "put(a--); put(--a);"):
            yield Probe(code, (kind,), code, is_on_host=True)


def _conversions():
    for half in HALVES:
        other = next(each for each in HALVES if each != half)
        for kind in ("float", "double", "bool", *INTEGERS):
            code = f"put(static_cast<{kind}>(a)); {kind} n = a; put(n);"
            if kind != "double":
                yield Probe(f"operator {kind}", (half,), code, is_on_host=True)
            if kind != "bool":
                assigned = f" {half} h; h = a; put(h);" * (kind not in ("long", "unsigned long"))
                yield Probe(half, (kind,), f"put({half}(a));{assigned}", is_on_host=True)
        yield Probe(half, (other,), f"put({half}(a));", is_on_host=True)
        code = f"{half} kept, read; volatile {half}* p = &kept; *p = a; read = *p; put(read);"
        yield Probe("volatile", (half,), code, is_on_host=True)
    yield Probe(
        "__half_raw",
        ("unsigned short",),
        "__half_raw all[] = {a, {a}}; put(__half(all[0])); put(__half(all[1]));",
        is_on_host=True,
    )


def _minifloats():
    for bits, name in ((8, "e4m3"), (8, "e5m2"), (6, "e2m3"), (6, "e3m2"), (4, "e2m1")):
        one, two, four = (f"__nv_fp{bits}{count}_{name}" for count in ("", "x2", "x4"))
        form = f"__NV_{name.upper()}"
        settings = (
            [f"__NV_NOSAT, {form}"] if bits == 8 else [f"{form}, cudaRound{m}" for m in ("Nearest", "Zero")]
        )
        for given in ("float", "double", *HALVES, "int", "unsigned long long"):
            yield Probe(one, (given,), f"put(float({one}(a)));", is_on_host=True)
        for wanted in (("double", *HALVES, "bool"), ("char", "unsigned char", "int", "unsigned long long")):
            code = f"{one} n; n.__x = a % {1 << bits};" + "".join(
                f" put(static_cast<{each}>(n));" for each in wanted
            )
            yield Probe(one, ("unsigned char",), code, is_on_host=True)
        for given in ("float2", *HALVES.values()):
            code = f"{two} n(a); put(static_cast<float2>(n)); put(static_cast<__half2>(n));"
            yield Probe(two, (given,), code, is_on_host=True)
        code = f"put({four}(float4{{a, b, c, d}}).__x); put(float4({four}(float4{{a, b, c, d}})).w);"
        yield Probe(four, ("float",) * 4, code, is_on_host=True)
        for setting in settings:
            stored = f"__nv_cvt_double_to_fp{bits}(a, {setting})"
            code = f"__half h; h = __nv_cvt_fp{bits}_to_halfraw({stored}, {form}); put(h);"
            stored = f"__nv_cvt_halfraw2_to_fp{bits}x2(b, {setting})"
            code += (
                f" __half2_raw raw = __nv_cvt_fp{bits}x2_to_halfraw2({stored}, {form}); put(__half2(raw));"
            )
            yield Probe(stored, ("double", "__half2"), code, is_on_host=True)


def _constants(catalog):
    for library in ("math", "half"):
        names = [
            each.name for each in catalog.of_library(library) if each.kind is Kind.MACRO and each.hip_name
        ]
        for start in range(0, len(names), 8):
            code = " ".join(f"put({name});" for name in names[start : start + 8])
            yield Probe(code, ("int",), code)


@cache
def probes(release):
    catalog = Catalog.load(release)
    return [
        *_math(catalog),
        *_overloads(),
        *_half_functions(catalog),
        *_operators(),
        *_conversions(),
        *_minifloats(),
        *_constants(catalog),
    ]
