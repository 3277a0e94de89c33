#include <hip/hip_runtime.h>
#include "astport_compat/memory/uninitialized.h"
#include <cstdio>

struct Sum { int value = 0; };

__global__ void exchange(int* out) {
  __shared__ astport::uninitialized<Sum[2][32]> sums_storage; auto& sums = sums_storage.value;
  __shared__ __align__(16) astport::uninitialized<dim3> shape_storage; auto& shape = shape_storage.value;
  __shared__ int sized[64];
  sums[threadIdx.x / 32][threadIdx.x % 32].value = threadIdx.x;
  alignas(16) static __shared__ char aligned[4];
  sized[threadIdx.x] = 1 + reinterpret_cast<size_t>(aligned) % 16;
  if (threadIdx.x == 0) shape.x = sizeof(sums);
  __syncthreads();
  if (threadIdx.x == 1) *out = sums[1][31].value + shape.x + sized[63];
}

int main() {
  int* out = nullptr;
  hipMallocManaged(&out, sizeof(int));
  hipLaunchKernelGGL(exchange, dim3(1), dim3(64), 0, 0, out);
  hipDeviceSynchronize();
  puts(*out == 63 + 256 + 1 ? "PASS" : "FAIL");
}
