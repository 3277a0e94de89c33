"""A small PyTorch extension, a stand-in for PyTorch, and the two ways in which PyTorch calls hipify."""

import os

from astport.integrations.torch import hipify

STAND_IN_TORCH = {
    "torch/__init__.py": "",
    "torch/utils/hipify/hipify_python.py": "import enum\n"
    "CurrentState = enum.Enum('CurrentState', 'INITIALIZED DONE')\n"
    "def hipify(): raise NotImplementedError\n",
    "torch/include/ATen/ATen.h": "#pragma once\nnamespace at { struct Tensor { long numel() const; }; }\n",
    # As in a CPU build, the generated header is missing.
    "torch/include/c10/cuda/CUDAStream.h": "#pragma once\n#include <c10/cuda/impl/cuda_cmake_macros.h>\n"
    "#include <cuda_runtime_api.h>\nnamespace c10::cuda { cudaStream_t getCurrentCUDAStream(); }\n",
    # As in a ROCm build, this one has been hipified where it is.
    "torch/include/torch/headeronly/Half.h": "#if defined(__HIPCC__) || defined(__HIPCC__)\n"
    "#include <hip/hip_bf16.h>\nnamespace c10 { struct Half { Half(__hip_bfloat16); }; }\n#endif\n",
}

EXTENSION = {
    "csrc/include/sum.cuh": '#pragma once\n#include "names.h"\n#include "step.inl"\n'
    "__device__ inline int sum(int x) { return x + step(x); }\n",
    "csrc/include/step.inl": "__device__ inline int step(int x) {\n  return __shfl_xor_sync(~0u, x, 1);\n}\n",
    "csrc/include/names.h": '#pragma once\n// cudaMalloc\nconstexpr auto kName = "cudaFree";\n',
    "csrc/include/unused.h": "#include <cuda_runtime.h>\n",
    "csrc/op/sum_cuda.cu": '#include "sum.cuh"\n#include "local.h"\n'
    "__global__ void k(int* x) { *x = sum(*x); }\n"
    "void run(int* x) { k<<<1, kThreads>>>(x); }\n",
    "csrc/op/local.h": "constexpr int kThreads = 64;\n",
    "csrc/op/bind.cpp": "void run(int*);\n",
}
SOURCES = ("csrc/op/bind.cpp", "csrc/op/sum_cuda.cu")


def as_setup(root, sources=SOURCES, folders=("csrc/include",), **more):
    """The call that CUDAExtension makes."""
    call = {"includes": [f"{root}/*"], "is_pytorch_extension": True, "hipify_extra_files_only": True} | more
    sources = [str(root / source) for source in sources]
    return hipify(
        str(root), output_directory=str(root), header_include_dirs=folders, extra_files=sources, **call
    )


def as_jit(root, build, **more):
    """The call that cpp_extension.load makes."""
    build.mkdir(exist_ok=True)
    return hipify(
        project_directory=str(build),
        output_directory=str(build),
        header_include_dirs=[str(root / "csrc/include")],
        extra_files=[str(root / source) for source in SOURCES],
        is_pytorch_extension=True,
        **more,
    )


def relative(results, root):
    return {
        os.path.relpath(path, root): (
            each.hipified_path and os.path.relpath(each.hipified_path, root),
            each.status,
        )
        for path, each in results.items()
    }
