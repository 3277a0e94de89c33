import pytest

from astport.frontend.libclang import cindex
from astport.target.catalog import Catalog
from astport.target.catalog.declare import stand_in_headers
from astport.target.toolkit import wheel_toolkit

HEADERS = stand_in_headers(Catalog.load())


def errors_in(source, language="c++"):
    files = [("unit", source), *((f"/stand-ins/{name}", text) for name, text in HEADERS.items())]
    flags = ["-x", language, "-I/stand-ins", *(f"-I{folder}" for folder in wheel_toolkit().folders)]
    unit = cindex.Index.create().parse("unit", flags, unsaved_files=files)
    return [str(found) for found in unit.diagnostics if found.severity >= cindex.Diagnostic.Error]


@pytest.mark.parametrize("language", ["c", "c++"])
def test_all_parse_together(language):
    names = [name for name in HEADERS if name != "cublas.h"]
    code = "int f(cublasHandle_t handle) { return cublasSscal(handle, 0, 0, 0, 1); }"
    assert errors_in("".join(f"#include <{name}>\n" for name in names) + code, language) == []


@pytest.mark.parametrize(
    ("header", "code"),
    [
        ("cublas_v2.h", "cublasHandle_t h; __half x; cuComplex z; cublasStatus_t s = cublasCreate(&h);"),
        ("cublas.h", "float r = cublasSdot(1, nullptr, 1, nullptr, 1); cublasStatus s = cublasInit();"),
        ("cublasLt.h", "cublasLtMatmulHeuristicResult_t r; size_t n = r.workspaceSize;"),
        ("curand_kernel.h", "curandState s; void f() { curand_init(1, 2, 3, &s); curand_normal2(&s).x; }"),
        ("cufft.h", "static_assert(CUFFT_C2C == 0x29 && CUFFT_FORWARD == -1); cufftComplex z{1, 2};"),
        ("cusparse.h", "#ifndef CUSPARSEAPI\n#error\n#endif\ncusparseHandle_t h; cudaStream_t s;"),
        ("cusolverDn.h", "cusolverDnHandle_t h; cublasFillMode_t m = CUBLAS_FILL_MODE_LOWER;"),
        ("cudnn.h", "static_assert(CUDNN_VERSION > 9000); cudnnConvolutionFwdAlgoPerf_t p; int a = p.algo;"),
        ("nccl.h", "ncclUniqueId id; ncclResult_t r = ncclGetUniqueId(&id);"),
        ("nvToolsExt.h", 'nvtxEventAttributes_t a{NVTX_VERSION}; int depth = nvtxRangePush("x");'),
        ("cuda_profiler_api.h", "cudaError_t status = cudaProfilerStart();"),
    ],
)
def test_each_serves_by_itself(header, code):
    assert errors_in(f"#include <{header}>\n{code}\n") == []
