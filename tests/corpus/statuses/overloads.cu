#include <cstdio>
#include <cuda.h>

static bool good(cudaError_t status, const char* what = "");
static bool good(CUresult, const char* = "");  // expect: STATUS_MERGED

static bool good(cudaError_t status, const char* what) { return status == cudaSuccess && what; }
static bool good(CUresult result, const char* what) { return result == CUDA_SUCCESS && what; }  // expect: STATUS_MERGED

struct Log {
  int add(cudaError_t status) { return status; }
  int add(const CUresult status) { return status; }  // expect: STATUS_MERGED
};

// These do not collide.
static bool alone(CUresult result) { return result == CUDA_SUCCESS; }
namespace runtime { static bool alone(cudaError_t status) { return status == cudaSuccess; } }

int main() {
  const bool ok = good(cudaSuccess) && !good(CUDA_ERROR_INVALID_VALUE) && Log().add(CUDA_SUCCESS) == 0;
  puts(ok && alone(CUDA_SUCCESS) && runtime::alone(cudaSuccess) ? "PASS" : "FAIL");
}
