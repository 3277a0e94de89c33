"""The compat headers that stand where a library's twin would mean something else."""

import subprocess
from pathlib import Path

from support.hip import CLANG, COMPAT, ROCM, compile_hip, needs_hip, simulate
from support.trees import make_tree

import astport
from astport.target.catalog import Catalog
from astport.target.toolkit import wheel_toolkit


def port(source, out):
    result = astport.translate(source, out=out)
    assert not result.blockers
    return out / source.with_suffix(".hip").name


@needs_hip
def test_fp8_gives_the_bits_that_cudas_header_gives(tmp_path):
    source, original = Path(__file__).with_name("fp8_table.cu"), tmp_path / "original"
    subprocess.run(
        [CLANG, "-x", "c++", source, *(f"-I{each}" for each in wheel_toolkit().folders), "-o", original],
        check=True,
    )
    expected = subprocess.run(original, check=True, capture_output=True, text=True).stdout
    assert simulate(port(source, tmp_path / "port"), "-std=c++17").splitlines() == expected.splitlines()


@needs_hip
def test_fp8_and_nvtx_compile_for_gfx942(tmp_path):
    text = """
        #include <cuda_fp8.h>
        #include <nvtx3/nvToolsExt.h>
        __global__ void narrow(const __nv_bfloat16* in, __nv_fp8_e4m3* out, __half* back) {
          *out = __nv_fp8_e4m3(*in);
          *back = __nv_cvt_fp8_to_halfraw(out->__x, __NV_E4M3);
        }
        void trace(nvtxDomainHandle_t domain) {
          nvtxEventAttributes_t event = {0};
          event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
          event.messageType = NVTX_MESSAGE_TYPE_ASCII;
          event.message.ascii = "step";
          nvtxDomainRangePushEx(domain, &event);
          nvtxRangeEnd(nvtxRangeStartA("all"));
        }
    """
    compile_hip(port(make_tree(tmp_path, {"main.cu": text}) / "main.cu", tmp_path / "port"))


@needs_hip
def test_hipblas_takes_hips_types_though_its_header_came_first(tmp_path):
    text = """
        #include <hipblas/hipblas.h>
        #include "libraries/hipblas_v2.h"
        auto scale(hipblasHandle_t handle, hipComplex* x) { return hipblasCscal(handle, 1, x, x, 1); }
    """
    source = make_tree(tmp_path, {"main.hip": text}) / "main.hip"
    for flags in ([], ["-DHIPBLAS_V2"]):
        compile_hip(source, f"-I{COMPAT}", "--cuda-host-only", *flags, syntax_only=True)
    assert Catalog.load("6.4").get("cublasCscal").compat == "libraries/hipblas_v2.h"
    assert Catalog.load("7.2").get("cublasCscal").compat is None


@needs_hip
def test_the_runtime_headers_are_plain_c(tmp_path):
    names = ("contexts", "device_attributes", "hints", "last_error", "launch_attributes", "version_queries")
    text = "".join(f'#include "runtime/{name}.h"\n' for name in names)
    text += '#include "libraries/enum_numbers.h"\nint moved(int n) { return ASTPORT_RENUMBER(n, 0, 111); }\n'
    source = make_tree(tmp_path, {"main.c": text}) / "main.c"
    flags = ["-D__HIP_PLATFORM_AMD__", "-Wall", "-Werror", "-fsyntax-only", f"-I{COMPAT}", "-isystem"]
    for language in (["-x", "c", "-std=c99"], ["-x", "c++", "-std=c++14"]):
        subprocess.run([CLANG, *language, *flags, ROCM / "include", source], check=True)
