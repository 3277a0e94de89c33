"""Reports the shared memory, grids and stacks that are too large for the target GPU."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Finding, Severity, codes
from astport.passes.base import Instances, Pass, visits
from astport.passes.file import File
from astport.target.behaviour import BEHAVIOUR
from astport.target.gpus import gpu_named
from astport.tree.demands import LAUNCH, Demand
from astport.tree.nodes import Branch

_DATA = BEHAVIOUR["limits"]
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
def report_excess(file: File, first: Demand) -> Iterator[Finding]:
    demands, arch, span = file.tree.instances(first), file.options.arch, file.word_span(first.at)
    gpu = gpu_named(arch)
    for resource, (unit, advice) in _WORDING.items():
        worst = max(demands, key=lambda each: getattr(each, resource))
        if (asked := getattr(worst, resource)) <= (limit := getattr(gpu, resource)):
            continue
        if worst.function:
            subject = f"with `{worst.name}`, `{worst.function}` needs"
        else:
            subject = "this launch asks for" if worst.name == LAUNCH else f"`{worst.name}` asks for"
        severity = Severity.BLOCKER if worst.function or _surely_runs(file, worst) else Severity.REVIEW
        message = f"{subject} {asked:,} {unit}, and {arch} allows {limit:,}"
        yield file.source.finding(codes.GPU_LIMIT, span, worst.name, message, advice, severity)
        return
    # A template leaves the size to its instantiations.
    concrete = [each for each in demands if each.context.is_instantiation] or demands
    if any(each.is_open for each in concrete) and not _asks_the_device(file):
        message = (
            f"this asks for more shared memory than CUDA's 48 KiB, and {arch} allows {gpu.shared:,} bytes"
        )
        advice = "Check that the size stays within that, or choose it by `sharedMemPerBlockOptin`."
        yield file.source.finding(codes.GPU_LIMIT, span, first.name, message, advice, Severity.REVIEW)


def _surely_runs(file: File, demand: Demand) -> bool:
    """False if the program may find at run time that the GPU is too small, and do something else."""
    if not demand.is_certain or (demand.shared and _asks_the_device(file)):
        return False
    sides = (side for branch in file.tree.every(Branch) for side in branch.children[1:])
    return not any(side.span.holds(demand.at) for side in sides)


def _asks_the_device(file: File) -> bool:
    return bool(file.source.find(*map(str.encode, _DATA["shared-queries"])))


PASS = Pass("limits", "Reports what is too large for the target GPU", (report_excess,))
