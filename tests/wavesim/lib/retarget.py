"""Turn one translation unit's amdgcn IR into x86-64 IR that calls the runtime."""

import re

from . import matrix, positions
from .ir import SYMBOL, Symbol, reachable, read

# Device-library functions that talk to the driver, and generic intrinsics x86 treats otherwise.
# The runtime defines these, and the llvm.amdgcn intrinsics, as "wavesim:<name>".
REPLACED = re.compile(
    r"__ockl_(f?printf_\w+|dm_(de)?alloc|grid_sync|grid_is_valid|steadyctr_u64)$|"
    r"llvm\.(amdgcn\.|trap|debugtrap|canonicalize|readsteadycounter)"
)
# Target details, and optimisation hints that stop being true once lanes share one CPU thread.
DROPPED = re.compile(
    r' (?:syncscope\("[^"]*"\)|byref\((?:[^()"]|"[^"]*")*\)|comdat(?:\([^)]*\))?|#\d+|'
    r"(?:amdgpu_kernel|noalias|noundef|immarg|protected|hidden|dso_local)(?=[ ,)]))|"
    r',? addrspace\(\d+\)|, comdat(?:\([^)]*\))?|,? ![a-z][\w.]* !\d+|("[^"]*")'
)
LOCKSTEP = "  call void @wavesim_lockstep()"
ORDERED = re.compile(r"  (%\S+ = )?(fence|atomicrmw|cmpxchg|(load|store) (atomic|volatile)) ")
ASM = re.compile(r'(.* call .*?) asm [a-z ]*"([^"]*)", "([^"]*)"(\(.*)')
TO_INTEGER = re.compile(r"(  %\S+ = )(fpto[su]i) (float|double) (\S+) to (i32|i64)$")
EXEC = re.compile(r"@llvm\.read_register\.(i32|i64)\(metadata (!\d+)\)")
DYNAMIC_LDS = "wavesim_dynamic_lds"
# The device library reads lanes that may be inactive, and discards the value if they were.
SPECULATIVE = "llvm.amdgcn.readlane.speculative"


def lower(line: str, registers: dict[str, str], symbols: dict[str, Symbol]) -> list[str]:
    """Rewrite one instruction whose meaning on the GPU is not its meaning on the CPU."""
    if ORDERED.match(line):
        return [LOCKSTEP, line, LOCKSTEP] if line.startswith("  store") else [LOCKSTEP, line]
    if cast := TO_INTEGER.match(line):
        result, kind, source, value, target = cast.groups()
        suffix = "f32" if source == "float" else "f64"
        return [f"{result}call {target} @llvm.{kind}.sat.{target}.{suffix}({source} {value})"]
    if register := EXEC.search(line):
        name = f"llvm.amdgcn.register.{registers[register[2]]}"
        symbols[name] = Symbol(f"declare {register[1]} @{name}()")
        return [EXEC.sub(f"@{name}()", line)]
    if asm := ASM.match(line):
        call, text, constraints, arguments = asm.groups()
        if re.fullmatch(r"\s*(;[^\\]*|s_waitcnt[\w ()&]*)?", text):
            constraints = re.sub(r"\b[vs]\b", "r", constraints)
            return [f'{call} asm sideeffect "", "{constraints}"{arguments}']
        name = '"inline asm: ' + re.sub(r"(\\\w\w|[ @])+", " ", text).strip() + '"'
        symbols[name] = Symbol(f"declare void @{name}()")
        return [f"{call} @{name}{arguments}"]
    return [line]


def thunk(name: str, kernel: Symbol, index: int) -> str:
    """A function that calls a kernel with the arguments given to hipLaunchKernel."""
    lines, arguments = [f"define internal void @kernel.{index}(ptr %args) {{"], []
    for i, parameter in enumerate(kernel.parameters()):
        lines += [f"  %s{i} = getelementptr ptr, ptr %args, i32 {i}", f"  %p{i} = load ptr, ptr %s{i}"]
        if " byref(" in parameter:
            arguments.append(f"ptr %p{i}")
        else:
            kind = re.findall(r'^(<.*>|\[.*\]|\{.*\}|%"[^"]*"|\S+)', parameter)[0]
            lines.append(f"  %v{i} = load {kind}, ptr %p{i}, align 1")
            arguments.append(f"{parameter} %v{i}")
    return "\n".join([*lines, f"  call void @{name}({', '.join(arguments)})", "  ret void", "}"])


def table(name: str, kind: str, rows: list[str], linkage: str = "private") -> str:
    cells = ", ".join(f"{kind} {row}" for row in [*rows, "zeroinitializer"])
    return f"@{name} = {linkage} constant [{len(rows) + 1} x {kind}] [{cells}]"


def exports(text: str, symbols: dict[str, Symbol], names: list[str], lds: dict[str, str]) -> list[str]:
    """The Export table of runtime/sim.h, standing in for the fat binary the host registers."""
    bounds = dict(re.findall(r'(?m)^attributes (#\d+) .*"amdgpu-flat-work-group-size"="\d+,(\d+)"', text))
    lines, rows = [], []
    for i, name in enumerate(names):
        label = name.strip('"')
        lines.append(f'@name.{i} = private constant [{len(label) + 1} x i8] c"{label}\\00"')
        if symbols[name].body:
            spans = [
                f"{{ptr @{v}, ptr getelementptr ({lds[v]}, ptr null, i32 1)}}"
                for v in sorted(reachable(symbols, [name]) & lds.keys())
            ]
            bound = bounds.get(re.findall(r"#\d+", symbols[name].head)[0], 1024)
            lines += [thunk(name, symbols[name], i), table(f"lds.{i}", "{ptr, ptr}", spans)]
            rows.append(f"{{ptr @name.{i}, ptr @kernel.{i}, ptr @lds.{i}, i64 {bound}}}")
        else:
            rows.append(f"{{ptr @name.{i}, ptr @{name}, ptr null, i64 0}}")
    cuid = re.findall(r"(?m)^@__hip_cuid_(\w+)", text)[0]
    return [
        *lines,
        table(f"__hip_fatbin_{cuid}", "{ptr, ptr, ptr, i64}", rows, ""),
        f"@__hip_gpubin_handle_{cuid} = weak global ptr null",
    ]


def retarget(text: str, unit: int, arch: str, wave_size: int, relocatable: bool) -> str:
    symbols, support = read(text)
    prefix = "device:" if relocatable else f"device{unit}:"
    names = {name: '"' + prefix + name.strip('"') + '"' for name in symbols if not name.startswith("llvm.")}
    lds = {}
    for name, symbol in symbols.items():
        if symbol.body and REPLACED.match(name):
            result = re.findall(r"(\w+)(?: addrspace\(\d+\))? @", symbol.head)[0]
            symbols[name] = Symbol(f"declare {result} @{name}({', '.join(symbol.parameters())})")
        elif shared := re.match(r"@.* addrspace\(3\) global (.*) (undef|poison)\b", symbol.head):
            lds[name] = shared[1]
            symbol.head = symbol.head.replace(shared[0], shared[0] + ', section "wavesim_lds"')
        elif re.match(r"@\S+ = external .*addrspace\(3\) global", symbol.head):
            names[name], symbol.head = DYNAMIC_LDS, ""
        elif symbol.has("externally_initialized"):
            symbol.head = symbol.head.replace("_initialized constant", "_initialized global", 1)

    public = {n: s for n, s in symbols.items() if n in names and n not in lds and s.is_public()}
    exported = [n for n, s in public.items() if not s.body or s.has("amdgpu_kernel")]
    live = reachable(symbols, public if relocatable else exported)
    symbols = {name: symbol for name, symbol in symbols.items() if name in live}
    tables = exports(text, symbols, exported, lds)

    registers = dict(re.findall(r'(?m)^(!\d+) = !\{!"(\w+)"\}', text))
    symbols[SPECULATIVE] = Symbol(f"declare i32 @{SPECULATIVE}(i32, i32)")
    library = reachable(symbols, [name for name in symbols if name.startswith("__ockl_")])
    for name, symbol in list(symbols.items()):
        symbol.body = [new for line in symbol.body for new in lower(line, registers, symbols)]
        if name in library:
            symbol.body = [line.replace("llvm.amdgcn.readlane.i32", SPECULATIVE) for line in symbol.body]
    positions.instrument(symbols, unit)
    matrix.define(symbols)
    names |= {name: f'"wavesim:{name}"' for name in symbols if REPLACED.match(name)}

    code = "\n".join([*support, *(symbol.text() for symbol in symbols.values()), *tables])
    code = DROPPED.sub(lambda m: m[1] or "", code)
    code = re.sub(r'\baddrspacecast\b|("[^"]*")', lambda m: m[1] or "bitcast", code)
    code = SYMBOL.sub(lambda m: "@" + names[m[1]] if m[1] in names else m[0], code)
    return f"""{code}
{positions.HELPERS}
declare void @wavesim_lockstep()
{matrix.DECLARATION}
@{DYNAMIC_LDS} = external global [0 x i8]
@wavesim_wave_size = weak constant i32 {wave_size}
@wavesim_arch = weak constant [{len(arch) + 1} x i8] c"{arch}\\00"
"""
