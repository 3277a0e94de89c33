import json
import shutil

from support.hip import ROCM, needs_hip
from support.trees import make_tree, write_database

import astport
from astport.verify.verification import verify

FILES = {
    "main.cu": """
        #include <nvtx3/nvToolsExt.h>
        __device__ int twice(int);
        void multiply();
        __global__ void run(int* x) { *x = twice(*x); }
        int main() { nvtxRangePushA("all"); run<<<1, 1>>>(nullptr); multiply(); }
        """,
    "twice.cu": "__device__ int twice(int x) { return 2 * x; }\n",
    "blas.cpp": "#include <cublas_v2.h>\nvoid multiply() { cublasHandle_t h; cublasCreate(&h); }\n",
}
STEPS = [
    ("main.cu", "nvcc -dc main.cu"),
    ("twice.cu", "nvcc -dc twice.cu"),
    ("blas.cpp", "g++ -c blas.cpp"),
    ("main.o", "nvcc main.o twice.o blas.o -lcublas -lcudart -o whole"),
    ("main.o", "nvcc main.o twice.o -o partial"),
]


def ported(folder):
    entries = [{"directory": str(folder), "file": file, "command": line} for file, line in STEPS]
    astport.translate(write_database(make_tree(folder, FILES), entries), out=folder / "port")
    return folder / "port"


def test_the_port_has_link_commands_with_rocms_libraries(tmp_path):
    whole, _ = json.loads((ported(tmp_path) / "link_commands.json").read_text())
    assert " ".join(whole["arguments"]) == (
        "hipcc --hip-link --offload-arch=gfx942 -fgpu-rdc main.hip.o twice.hip.o blas.cpp.o"
        " -lhipblas -lamdhip64 -lroctx64 -o ./whole"
    )


@needs_hip
def test_a_moved_port_links_or_names_what_is_missing(tmp_path):
    result = verify(shutil.move(ported(tmp_path / "project"), tmp_path / "moved"))
    assert not result.failed
    if (ROCM / "lib/libamdhip64.so").exists():
        assert dict(result.programs) == {"whole": (), "partial": ("undefined reference to `multiply()'",)}
        assert not result.is_good
    else:
        assert result.is_good and not result.programs and result.cannot_link
