import re
from pathlib import Path

import pytest
from support.hip import ARCHES, COMPAT, compile_hip, needs_hip, simulate

pytestmark = needs_hip

HERE = Path(__file__).parent
INCLUDE = f"-I{COMPAT}"
NATIVE = "-DASTPORT_NATIVE_WARP"
HEADERS = sorted(
    f"{topic}/{path.name}" for topic in ("warp", "groups", "threads") for path in COMPAT.glob(f"{topic}/*.h")
)

# Uses that do not depend on half types, so HIP 7's core headers are enough.
USES = """
namespace cg = astport::cooperative_groups;
__global__ void use(int* data) {
  const auto tile = cg::tiled_partition<128>(cg::this_thread_block());
  cg::memcpy_async(tile, data, data + 128, 64);
  data[0] = cg::reduce(tile, data[1], cg::plus<int>()) + cg::exclusive_scan(cg::coalesced_threads(), data[2]);
  data[1] = astport::shfl_sync(~0u, data[3], 1) + astport::match_any_sync(~0u, data[4]);
}
"""


@pytest.fixture
def every_header(tmp_path):
    source = tmp_path / "all.hip"
    source.write_text("".join(f'#include "{name}"\n' for name in HEADERS) + f"#ifdef __HIPCC__{USES}#endif\n")
    return source


@pytest.mark.parametrize(
    ("arch", "flags", "width"), [("gfx942", [], 32), ("gfx1100", [], 32), ("gfx942", [NATIVE], 64)]
)
def test_warp_functions_match_the_reference(arch, flags, width):
    output = simulate(HERE / "warp.hip", INCLUDE, *flags, arch=arch)
    assert re.fullmatch(rf"warps of {width}\n\d+ checks, 0 failed\n", output)


@pytest.mark.parametrize(("arch", "flags"), [("gfx942", []), ("gfx1100", []), ("gfx942", [NATIVE])])
def test_groups_match_the_reference(arch, flags):
    assert re.fullmatch(r"\d+ checks, 0 failed\n", simulate(HERE / "groups.hip", INCLUDE, *flags, arch=arch))


def kernels(assembly):
    """Each kernel's instructions, without their operands."""
    bodies = re.findall(r"^(\w+): +; @\w+\n(.*?)s_endpgm", assembly, re.DOTALL | re.MULTILINE)
    return {name: re.findall(r"^\t([a-z]\w+)", body, re.MULTILINE) for name, body in bodies}


def test_a_full_mask_shuffle_costs_what_a_hand_port_does(tmp_path):
    kernel = """extern "C" __global__ void {name}({type}* data) {{
      {type} value = data[threadIdx.x];
      for (int step = 16; step > 0; step /= 2) value += {call};
      data[threadIdx.x] = value;
    }}\n"""
    forms = [
        (shuffle, type)
        for shuffle in ("shfl", "shfl_up", "shfl_down", "shfl_xor")
        for type in ("float", "double")
    ]
    text = '#include "warp/intrinsics.h"\n'
    for shuffle, type in forms:
        ours, by_hand = f"astport::{shuffle}_sync(0xffffffff, value, step)", f"__{shuffle}(value, step, 32)"
        text += kernel.format(name=f"ours_{shuffle}_{type}", type=type, call=ours)
        text += kernel.format(name=f"hand_{shuffle}_{type}", type=type, call=by_hand)
    (tmp_path / "cost.hip").write_text(text)
    code = kernels(compile_hip(tmp_path / "cost.hip", INCLUDE, assembly=True))
    for shuffle, type in forms:
        ours, by_hand = code[f"ours_{shuffle}_{type}"], code[f"hand_{shuffle}_{type}"]
        assert ours.count("ds_bpermute_b32") == by_hand.count("ds_bpermute_b32") > 0
        assert len(ours) <= len(by_hand), (shuffle, type)


def test_the_optimiser_keeps_a_branch_that_sets_the_value_in_one_lane(tmp_path):
    (tmp_path / "unset.hip").write_text("""#include "groups/cooperative_groups.h"
    namespace cg = astport::cooperative_groups;
    #define KERNEL(name, shuffle) extern "C" __global__ void name(int* data) { \\
      int value; if (threadIdx.x == 0) value = atomicExch(data, 1); data[threadIdx.x + 1] = shuffle; }
    KERNEL(warp, astport::shfl_sync(0xffffffff, value, 0))
    KERNEL(tile, cg::tiled_partition<32>(cg::this_thread_block()).shfl(value, 0))
    """)
    code = kernels(compile_hip(tmp_path / "unset.hip", INCLUDE, assembly=True))
    assert "s_and_saveexec_b64" in code["warp"]
    assert "s_and_saveexec_b64" in code["tile"]


def test_units_of_both_widths_link_into_one_program(tmp_path):
    ask = "int width = 0; (void)astport::device_get_attribute(&width, hipDeviceAttributeWarpSize, 0);"
    (tmp_path / "native.hip").write_text(
        f'#define ASTPORT_NATIVE_WARP\n#include "warp/size.h"\nint native() {{ {ask} return width; }}\n'
    )
    (tmp_path / "main.hip").write_text(
        '#include <cstdio>\n#include "warp/size.h"\n'
        f'int native();\nint main() {{ {ask} printf("%d %d", width, native()); }}\n'
    )
    assert simulate([tmp_path / "main.hip", tmp_path / "native.hip"], INCLUDE, "-fno-inline") == "32 64"


@pytest.mark.parametrize("arch", ARCHES)
def test_headers_compile_as_cxx14_beside_the_groups_of_rocm(every_header, arch):
    rocm = ["-DHIP_ENABLE_WARP_SYNC_BUILTINS", "-include", "hip/hip_runtime.h"]
    rocm += ["-include", "hip/hip_cooperative_groups.h"]
    compile_hip(every_header, INCLUDE, *rocm, "-std=c++14", "-Wall", "-Wextra", "-Werror", arch=arch)


def test_headers_are_harmless_in_plain_cxx(every_header):
    plain = ["-x", "c++", "-D__HIP_PLATFORM_AMD__", "-Wno-unused-command-line-argument"]
    compile_hip(every_header, INCLUDE, *plain, syntax_only=True)
