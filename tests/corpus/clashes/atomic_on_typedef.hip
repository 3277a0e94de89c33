#include <cstdio>
#include <hip/hip_runtime.h>
#include "astport_compat/language/preferred_overloads.h"

typedef float charge_t;

// Keeps the charge of the greatest magnitude, with its sign.
__device__ charge_t ASTPORT_PREFERRED atomicMax(charge_t* address, charge_t value) {
  int* word = reinterpret_cast<int*>(address);
  int seen = *word;
  while (fabsf(value) > fabsf(__int_as_float(seen))) {
    const int before = atomicCAS(word, seen, __float_as_int(value));
    if (before == seen) break;
    seen = before;
  }
  return __int_as_float(seen);
}

__global__ void strongest(charge_t* result) { atomicMax(result, 10.25f - 0.5f * ((threadIdx.x * 7) % 64)); }

int main() {
  charge_t* result = nullptr;
  hipMallocManaged(&result, sizeof(charge_t));
  *result = 0;
  hipLaunchKernelGGL(strongest, dim3(1), dim3(64), 0, 0, result);
  hipDeviceSynchronize();

  const bool ok = *result == -21.25f;
  puts(ok ? "PASS" : "FAIL");
  return ok ? 0 : 1;
}
