"""Which headers are parsed together, and how. Results are kept in the work folder between runs."""

from __future__ import annotations

import hashlib
import pickle
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from astport.target.catalog import Kind
from astport.target.rocm import version_at

from . import harvest as harvest_module
from .harvest import harvest
from .model import Headers
from .sources import include_folder

_words = str.split

_AS_NVCC = (
    *("-x", "cuda", "--cuda-host-only", "-nocudainc", "-nocudalib"),
    *("-D__CUDACC__", "-D__NV_NO_HOST_COMPILER_CHECK=1", "-DCUDA_DOUBLE_MATH_FUNCTIONS", "-DNVTX_NO_IMPL"),
    *("-D__CUDACC_VER_MAJOR__=12", "-D__CUDACC_VER_MINOR__=9", "-D__CUDACC_VER_BUILD__=0"),
    "-D_CG_ABI_EXPERIMENTAL",
)
_CORE = _words("""
    cuda_runtime.h cuda.h cudaGL.h cuda_gl_interop.h cuComplex.h math_constants.h cuda_fp16.h cuda_bf16.h
    cuda_fp8.h cuda_pipeline_primitives.h cuda_awbarrier_primitives.h
""")
_CORE_SINCE_12 = [*_CORE, "cuda_fp6.h", "cuda_fp4.h"]
_LIBRARIES = _words("""
    cuda_profiler_api.h cudaProfiler.h nvrtc.h nvtx3/nvToolsExt.h nvtx3/nvToolsExtCuda.h
    nvtx3/nvToolsExtCudaRt.h cublas_v2.h cublasLt.h cublasXt.h curand.h curand_kernel.h
    curand_mtgp32_host.h curand_mtgp32dc_p_11213.h cufft.h cufftXt.h cusparse.h cusparse_v2.h cusolverDn.h
    cusolverSp.h cusolverRf.h cusolverMg.h cusolverSp_LOWLEVEL_PREVIEW.h cudnn.h nccl.h
""")
_TEMPLATES = _words("""
    mma.h cooperative_groups.h cooperative_groups/reduce.h cooperative_groups/scan.h
    cooperative_groups/memcpy_async.h cub/cub.cuh cuda/atomic cuda/barrier cuda/pipeline cuda/semaphore
    cuda/latch cuda/annotated_ptr cuda/functional
""")
_THRUST_SYSTEM = _words("""
    execution_policy.h error.h memory.h memory_resource.h vector.h pointer.h
""")
_THRUST_SKIPPED = ("thrust/future.h", "thrust/event.h", "thrust/optional.h")

HIP_RUNTIME = "hip/hip_runtime.h"
ROCM_HEADERS = f"""{HIP_RUNTIME} hip/hip_fp16.h hip/hip_bf16.h hip/hip_fp8.h hip/hip_fp6.h
    hip/hip_fp4.h hip/hip_complex.h
    hip/hip_math_constants.h hip/hip_gl_interop.h hip/hip_cooperative_groups.h hip/hiprtc.h roctracer/roctx.h
    hipblas/hipblas.h hipblaslt/hipblaslt.h hiprand/hiprand.h hiprand/hiprand_kernel.h
    hiprand/hiprand_mtgp32_host.h rocrand/rocrand_mtgp32_11213.h hipfft/hipfft.h hipfft/hipfftXt.h
    hipsparse/hipsparse.h hipsolver/hipsolver.h miopen/miopen.h rccl/rccl.h rocblas/rocblas.h
    rocsparse/rocsparse.h rocrand/rocrand.h rocrand/rocrand_kernel.h hipcub/hipcub.hpp""".split()


class Units:
    def __init__(self, work: Path, rocm_path: Path) -> None:
        self._work = work
        self._rocm_path = rocm_path
        self.release = version_at(rocm_path) or ""
        self.rocm_include = rocm_path / "include"
        self.cuda_include = include_folder(work, "cuda12")

    def cuda(self) -> Headers:
        """CUDA 12.9 and its libraries, with the names that only CUDA 11 or 13 has."""
        twelve = self.cuda_include
        eleven, thirteen = (include_folder(self._work, name) for name in ("cuda11", "cuda13"))
        found = self._parse([*_CORE_SINCE_12, *_LIBRARIES], [twelve], _AS_NVCC)
        self._add_legacy_cublas(found)
        templates = ["cuda_runtime.h", *_TEMPLATES, *_thrust(twelve, "cuda")]
        found.add_missing(self._parse(templates, [twelve], _AS_NVCC))
        found.add_missing(self._parse([*_CORE, "cusparse.h", "cudnn.h"], [eleven, twelve], _AS_NVCC))
        found.add_missing(self._parse(_CORE_SINCE_12, [thirteen, twelve], _AS_NVCC))
        return found

    def rocm(self) -> Headers:
        """ROCm, with the hipBLAS interface that ROCm 7 made the only one."""
        headers = [*filter(self.rocm_has, ROCM_HEADERS), *_thrust(self.rocm_include, "hip")]
        as_hip = ["-x", "hip", "--cuda-host-only", "-nogpulib", f"--rocm-path={self._rocm_path}"]
        return self._parse(headers, [self.rocm_include], [*as_hip, "-DHIPBLAS_V2"])

    def rocm_has(self, header: str) -> bool:
        return (self.rocm_include / header).exists()

    def _add_legacy_cublas(self, found: Headers) -> None:
        """cublas.h gives the names of cublas_v2.h other parameters, so the two cannot share a unit."""
        legacy = self._parse(["cuda_runtime.h", "cublas.h"], [self.cuda_include], _AS_NVCC)
        for name, old in legacy.declarations.items():
            new = found.declarations.get(name)
            if new and old.header == "cublas.h" and old.kind is Kind.FUNCTION:
                found.declarations[name] = replace(new, overloads=[*new.overloads, *old.overloads])
        found.add_missing(legacy)

    def _parse(self, headers: Sequence[str], folders: Sequence[Path], flags: Sequence[str]) -> Headers:
        key = repr((headers, folders, flags)).encode() + Path(harvest_module.__file__).read_bytes()
        kept = self._work / f"{hashlib.sha256(key).hexdigest()[:16]}.pickle"
        if not kept.exists():
            kept.write_bytes(pickle.dumps(harvest(headers, folders, flags)))
        return pickle.loads(kept.read_bytes())


def _thrust(include: Path, system: str) -> list[str]:
    files = sorted([*include.glob("thrust/*.h"), *include.glob("thrust/iterator/*.h")])
    public = [str(file.relative_to(include)) for file in files]
    own = [f"thrust/system/{system}/{name}" for name in _THRUST_SYSTEM]
    return [header for header in public if header not in _THRUST_SKIPPED] + own
