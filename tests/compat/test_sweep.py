"""Every device function, half operator and conversion gives what NVIDIA's own code gives.

The reference is NVIDIA's headers and libdevice, from their wheels, run on the CPU. ASTPORT_SWEEP_SEED draws
other operands.
"""

import re

from compat.sweep.compare import faults
from compat.sweep.probes import probes
from compat.sweep.programs import nvidia_results, ported_results
from support.hip import RELEASE, needs_hip

from astport.target.catalog import Catalog, Kind, Status

# These move data, wait, tell the time or take a string. clang's CUDA has no `__signbit` on the device.
_NO_ARITHMETIC = re.compile(
    r"atomic.*|make_.*|tex.*|surf.*|__(sync|thread).*|clock.*|mem(cpy|set)|__ldg|nanf?|__signbit"
)


@needs_hip
def test_the_port_gives_nvidias_results(tmp_path):
    tried = probes(RELEASE)
    wanted = nvidia_results(tried, tmp_path)
    on_device, on_host = ported_results(tried, tmp_path)
    found = []
    for probe, reference, device, host in zip(tried, wanted, on_device, on_host, strict=True):
        assert reference[0], probe
        found += [f"device: {line}" for line in faults(probe, reference, device)[:2]]
        found += [f"host: {line}" for line in faults(probe, reference, host)[:2]] if probe.is_on_host else []
    assert not found, "\n".join(found)


def test_each_function_that_maps_one_to_one_is_tried():
    catalog = Catalog.load(RELEASE)
    tried = {word for probe in probes(RELEASE) for word in re.findall(r"\w+", probe.code)}
    mapped = {
        each.name
        for library in ("device", "math", "half", "complex", "fp8")
        for each in catalog.of_library(library)
        if each.kind is Kind.FUNCTION and each.status in (Status.SAME, Status.RENAMED)
    }
    assert {name for name in mapped - tried if not _NO_ARITHMETIC.fullmatch(name)} == set()
