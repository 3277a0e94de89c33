#include <cstdio>
#include <cuda.h>
#include <cuda_runtime.h>

typedef CUresult DriverStatus;

static int failures = 0;

void check(cudaError_t status) { failures += status != cudaSuccess; }
void check(DriverStatus status) { failures += status != CUDA_SUCCESS; }  // expect: STATUS_MERGED

__global__ void count(int* out) { out[threadIdx.x] = 3 * threadIdx.x + 2; }

int main() {
  int* out = nullptr;
  check(cudaMallocManaged(&out, 8 * sizeof(int)));
  count<<<1, 8>>>(out);
  check(cudaDeviceSynchronize());
  check(CUDA_SUCCESS);
  bool ok = failures == 0;

  check(cudaErrorInvalidValue);
  check(CUDA_ERROR_OUT_OF_MEMORY);
  ok = ok && failures == 2;
  for (int i = 0; i < 8; ++i) ok = ok && out[i] == 3 * i + 2;
  puts(ok ? "PASS" : "FAIL");
  return ok ? 0 : 1;
}
