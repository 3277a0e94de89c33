"""Reports the shared memory, grids and stacks that are too large for the target GPU.

A local variable that overflows the stack moves to the heap.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from operator import attrgetter

from astport.model import Finding, Fix, Severity, Span, codes, replace, wrap
from astport.passes.base import Instances, Output, Pass, visits
from astport.passes.file import File
from astport.target.behaviour import BEHAVIOUR
from astport.target.gpus import Gpu, gpu_named
from astport.tree.demands import LAUNCH, Demand
from astport.tree.nodes import Block, Branch, Variable
from astport.tree.types import TypeKind

_DATA = BEHAVIOUR["limits"]
_STAYS_ON_THE_STACK = 16384  # bytes, as in `threads/off_stack.h`
_OF_A_TYPE = {b"volatile", b"typename"}
_WORDING = {
    "shared": (
        "bytes of shared memory a block",
        "Use smaller tiles on AMD, or keep part of the data in global memory.",
    ),
    "grid": ("threads along a grid's x", "Launch fewer blocks, and let each thread loop over the rest."),
    "stack": (
        "bytes of stack a thread",
        "Keep the large arrays in global memory, with a slice for each thread.",
    ),
}


@visits(Demand, instances=Instances.FIRST)
def report_excess(file: File, first: Demand) -> Iterator[Output]:
    gpu, instances = gpu_named(file.options.arch), file.tree.instances(first)
    too_deep = [each for each in instances if each.function and each.stack > gpu.stack]
    fits = all(
        each.largest > _STAYS_ON_THE_STACK and each.stack - each.largest < gpu.stack for each in too_deep
    )
    fix = _off_the_stack(file, first) if too_deep and fits else None
    yield from [fix] if fix else []
    for start in sorted({each.span.start for each in instances}):
        demands = [each for each in instances if each.span.start == start]
        yield from islice(_findings(file, demands, gpu, is_mended=bool(fix)), 1)


def _findings(file: File, demands: list[Demand], gpu: Gpu, *, is_mended: bool) -> Iterator[Finding]:
    """For the instances of one place, the worst first."""
    arch, span, name = file.options.arch, file.word_span(demands[0].span.start), demands[0].name
    for resource, (unit, advice) in _WORDING.items():
        worst = max(demands, key=attrgetter(resource))
        if (asked := getattr(worst, resource)) <= (limit := getattr(gpu, resource)):
            continue
        if worst.function:
            subject = f"with `{name}`, `{worst.function}` needs"
        else:
            subject = "this launch asks for" if name == LAUNCH else f"`{name}` asks for"
        message = f"{subject} {asked:,} {unit}, and {arch} allows {limit:,}"
        message += f". So `{name}` is now in the device's heap, which is slow" * is_mended
        severity = Severity.BLOCKER if not is_mended and _surely_fails(file, worst) else Severity.REVIEW
        yield file.source.finding(codes.GPU_LIMIT, span, name, message, advice, severity)
    # A template leaves the size to its instantiations.
    concrete = [each for each in demands if each.context.is_instantiation] or demands
    if any(each.is_open for each in concrete) and not _asks_the_device(file):
        message = f"this may ask for more shared memory than the {gpu.shared:,} bytes that {arch} allows"
        advice = "Check that the size stays within that, or choose it by `sharedMemPerBlockOptin`."
        yield file.source.finding(codes.GPU_LIMIT, span, name, message, advice, Severity.REVIEW)


def _off_the_stack(file: File, demand: Demand) -> Fix | None:
    """None unless the variable has a plain declaration of its own, with no value."""
    variable = file.tree.written(Variable, demand.at)
    if (
        variable is None
        or not variable.is_alone
        or variable.children
        or variable.specifiers.keys() - _OF_A_TYPE
    ):
        return None
    parent, name = file.tree.parent(variable), file.word_span(demand.at)
    if not isinstance(parent, Block) or variable.type.kind is TypeKind.POINTER:
        return None
    opening = b"ASTPORT_OFF_STACK(%s, " % file.text(name)
    edits = (
        *wrap(variable.span, opening, b")"),
        replace(Span(file.source.end(file.source.token_at(name.start) - 1), name.end), b""),
    )
    return Fix("this does not fit on the stack of an AMD GPU's thread", edits, ("threads/off_stack.h",))


def _surely_fails(file: File, demand: Demand) -> bool:
    """False if the project may have other sizes for AMD, or find at run time that the GPU is too small."""
    if file.context.is_built_as_hip or file.platforms.has_hip_paths:
        return False
    if demand.function:
        return True
    if not demand.is_certain or (demand.shared and _asks_the_device(file)):
        return False
    sides = (side.span for branch in file.tree.every(Branch) for side in branch.children[1:])
    return not any(side.holds(demand.at) or side.holds(demand.span.start) for side in sides)


def _asks_the_device(file: File) -> bool:
    return bool(file.source.find(*map(str.encode, _DATA["shared-queries"])))


PASS = Pass("limits", "Reports what is too large for the target GPU", (report_excess,))
