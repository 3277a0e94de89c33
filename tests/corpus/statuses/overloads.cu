#include <cstdio>
#include <cuda.h>

static bool good(cudaError_t status, const char* what = "");
static bool good(CUresult, const char* = "");

static bool good(cudaError_t status, const char* what) { return status == cudaSuccess && what; }
static bool good(CUresult result, const char* what) { return result == CUDA_SUCCESS && what; }

struct Log {
  int add(cudaError_t status) { return status; }
  int add(const CUresult status) { return status + 100; }
};

// These do not collide.
static bool alone(CUresult result) { return result == CUDA_SUCCESS; }
namespace runtime { static bool alone(cudaError_t status) { return status == cudaSuccess; } }

inline CUresult start() { return cuInit(0); }

int main() {
  const bool ok = good(cudaSuccess) && !good(CUDA_ERROR_INVALID_VALUE) && Log().add(CUDA_SUCCESS) == 100;
  puts(ok && alone(CUDA_SUCCESS) && runtime::alone(cudaSuccess) ? "PASS" : "FAIL");
}
