#include <cstdio>
#include <hip/hip_runtime.h>

typedef hipStream_t HipJointStream;
typedef hipStream_t KneeJointStream;

__global__ void bend(int* angles, int step) { angles[threadIdx.x] = step * threadIdx.x + 1; }

int main() {
  HipJointStream upper;
  KneeJointStream lower;
  hipStreamCreate(&upper);
  hipStreamCreate(&lower);
  int* angles = nullptr;
  hipMallocManaged(&angles, 16 * sizeof(int));
  hipLaunchKernelGGL(bend, dim3(1), dim3(8), 0, upper, angles, 3);
  hipLaunchKernelGGL(bend, dim3(1), dim3(8), 0, lower, angles + 8, 5);
  hipStreamSynchronize(upper);
  hipStreamSynchronize(lower);

  bool ok = true;
  for (int i = 0; i < 8; ++i) ok = ok && angles[i] == 3 * i + 1 && angles[8 + i] == 5 * i + 1;
  puts(ok ? "PASS" : "FAIL");
  return ok ? 0 : 1;
}
