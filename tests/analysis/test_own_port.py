"""Projects that have some HIP support of their own."""

import json

import pytest
from support.hip import ARCHES, needs_hip, simulate
from support.trees import make_tree

import astport
from astport.verify.verification import verify

SHIM = """#pragma once
#define HIP_ENABLE_WARP_SYNC_BUILTINS
#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#define cudaDeviceSynchronize hipDeviceSynchronize
#define cudaError_t hipError_t
#define cudaFree hipFree
#define cudaMallocManaged hipMallocManaged
#define cudaSuccess hipSuccess
#define cudaProfilerStop() cudaSuccess
#define __CUDA_ARCH__ 1300
typedef __hip_bfloat16 nv_bfloat16;
typedef unsigned long long mask_t;
"""
COMMON = """#pragma once
#if defined(APP_USE_HIP)
#include "amd/all.h"
#else
#include "nvidia.h"
#endif
#include <cstdio>

#if !defined(APP_USE_HIP) && __CUDA_ARCH__ >= 800
#define APP_HAS_MMA
#endif
#ifdef APP_HAS_MMA
#define APP_HAS_TILES
#endif
#if CUDART_VERSION >= 12000
#define APP_HAS_CLUSTERS
#endif

constexpr __device__ int physical_warp_size() {
#if defined(APP_USE_HIP) && defined(__GFX9__)
  return 64;
#else
  return 32;
#endif
}
"""
MAIN = """#ifndef APP_USE_HIP
typedef float tile_t[16];
#endif
#include "common.h"
#ifdef APP_HAS_CLUSTERS
cudaGraphDeviceNode_t config;
#endif
nv_bfloat16* unused;

__global__ void __launch_bounds__(64, 2) count(int* out) {
#ifdef APP_HAS_TILES
  asm("wgmma.fence.sync.aligned;");
#endif
  const mask_t lanes = __ballot_sync(~mask_t(0) >> (8 * sizeof(mask_t) - physical_warp_size()), 1);
  if (threadIdx.x % physical_warp_size() == 0) atomicAdd(out, __popcll(lanes));
}

int main() {
  int* out;
  cudaMallocManaged(&out, sizeof *out);
  *out = 0;
  count<<<1, 64>>>(out);
  cudaDeviceSynchronize();
  puts(*out == 64 && cudaGetLastError() == cudaSuccess ? "PASS" : "FAIL");
}
"""
BUILT_AS_HIP = {
    "main.cu": MAIN,
    "common.h": COMMON,
    "amd/all.h": '#include "names.h"\n',
    "amd/names.h": SHIM,
    "nvidia.h": "#include <cuda_bf16.h>\n#include <cuda_runtime.h>\ntypedef unsigned mask_t;\n",
}
DETECTION = """#ifndef LIB_CONFIG_H
#define LIB_CONFIG_H
#if defined(__NVCC__) && defined(__HIPCC__)
#error "two compilers at once"
#endif
#if defined(__CUDACC__) && !defined(LIB_NO_CUDA)
#define LIB_CUDACC __CUDACC__
#endif
#if defined(__HIPCC__) && !defined(LIB_NO_HIP)
#define LIB_HIPCC __HIPCC__
#endif
#endif
"""


def port(folder, files, *sources, **settings):
    make_tree(folder / "src", files)
    inputs = [folder / "src" / name for name in sources or ["main.cu"]]
    return astport.translate(inputs, out=folder / "out", **settings).plan


def texts(plan):
    return {str(file.source.relative_to(plan.root)): file.ported.decode() for file in plan.files}


def commands(plan):
    return [entry["arguments"] for entry in json.loads((plan.out / "compile_commands.json").read_text())]


def test_a_shim_is_switched_on_and_only_what_it_lacks_is_ported(tmp_path):
    plan = port(tmp_path, BUILT_AS_HIP, launch="chevron")
    assert "-DAPP_USE_HIP" in commands(plan)[0]
    assert [each.symbol for each in plan.findings if each.code == "OWN_HIP_SWITCH"] == ["APP_USE_HIP"]
    assert not plan.blockers
    main = (
        MAIN.replace("cudaGetLastError", "hipGetLastError")
        .replace("__popcll", "astport::popcll")
        .replace('"common.h"\n', '"common.h"\n#include "astport_compat/device/scalar_intrinsics.h"\n')
    )
    assert texts(plan) == {**BUILT_AS_HIP, "main.cu": main}


@needs_hip
@pytest.mark.parametrize("arch", ARCHES)
def test_the_port_on_a_shim_runs(tmp_path, arch):
    plan = port(tmp_path, BUILT_AS_HIP)
    assert "PASS" in simulate(plan.out / "main.hip", "-std=c++17", "-DAPP_USE_HIP", arch=arch)


def test_a_switch_that_the_command_sets_stays_as_it_is(tmp_path):
    plan = port(tmp_path, BUILT_AS_HIP, flags=["-UAPP_USE_HIP"])
    assert "-DAPP_USE_HIP" not in commands(plan)[0]
    assert "hipMallocManaged" in texts(plan)["main.cu"]
    assert texts(plan)["amd/names.h"] == SHIM
    assert {each.symbol for each in plan.blockers} == {"cudaGraphDeviceNode_t", "wgmma"}


def test_a_switch_stays_off_if_it_alone_would_not_reach_the_shim(tmp_path):
    main = '#if defined(USE_CUDA)\n#include <cuda.h>\n#elif defined(USE_HIP)\n#include "names.h"\n#endif\n'
    plan = port(tmp_path, {"main.cu": main + "cudaError_t status;\n", "names.h": SHIM}, flags=["-DUSE_CUDA"])
    assert "-DUSE_HIP" not in commands(plan)[0]
    assert "hipError_t status" in texts(plan)["main.cu"]


@needs_hip
@pytest.mark.parametrize(("flags", "name"), [([], "cudaError_t"), (["-UUSE_ROCM"], "hipError_t")])
def test_a_shim_counts_only_if_it_comes_wherever_it_is_included(tmp_path, flags, name):
    main = '#ifdef USE_ROCM\n#include "names.h"\n#endif\ncudaError_t status;\n#include "names.h"\n'
    shim = f"#ifdef __HIP_PLATFORM_AMD__\n{SHIM}#endif\n".replace("#define HIP_ENABLE", "// ")
    plan = port(tmp_path, {"main.cu": main, "names.h": shim}, flags=flags)
    assert ("-DUSE_ROCM" in commands(plan)[0]) == (not flags)
    assert f"{name} status" in texts(plan)["main.cu"]
    assert not verify(plan.out).failed


def test_a_library_that_tells_the_compilers_apart_is_left_alone(tmp_path):
    library = {
        "config.h": DETECTION,
        "half.h": '#include "config.h"\n#ifdef LIB_CUDACC\n#include <cuda_fp16.h>\n#endif\n'
        "#ifdef LIB_HIPCC\n#include <hip/hip_fp16.h>\n"
        "__device__ inline bool differ(__half a, __half b) { return __hne(a, b); }\n#endif\n",
        "host.cpp": '#include "half.h"\n',
    }
    main = '#include "half.h"\n#ifdef __CUDACC__\n__global__ void run() {}\n#endif\n'
    plan = port(tmp_path, {**library, "main.cu": main}, "main.cu", "host.cpp")
    assert texts(plan).items() > library.items()
    assert "#ifdef __HIPCC__" in texts(plan)["main.cu"]
    assert ["hip" in arguments for arguments in commands(plan)] == [True, False]


def test_a_macro_that_stands_for_the_platform_counts_as_the_platform(tmp_path):
    config = "#ifdef __HIP_PLATFORM_AMD__\n#define APP_ON_ROCM 1\n#else\n#define APP_ON_ROCM 0\n#endif\n"
    main = '#include "config.h"\n#if APP_ON_ROCM\nint config;\n#else\ncudaGraphDeviceNode_t config;\n#endif\n'
    assert not port(tmp_path, {"main.cu": main, "config.h": config}).findings
