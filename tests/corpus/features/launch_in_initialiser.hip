// options: flags=["-rdc=true"]
#include <cstdio>
#include <hip/hip_runtime.h>

__global__ void fill(int* out) { out[threadIdx.x] = 2 * threadIdx.x + 1; }

struct Batch {
  int count;
  __device__ Batch(int* out, int size) : count{size} {
    hipLaunchKernelGGL(fill, dim3(1), dim3(count), 0, 0, out);  // expect: DEVICE_LAUNCH
  }
};

__global__ void start(int* out) { Batch batch(out, 8); }

int main() {
  int* out = nullptr;
  hipMallocManaged(&out, 8 * sizeof(int));
  hipLaunchKernelGGL(start, dim3(1), dim3(1), 0, 0, out);
  hipDeviceSynchronize();

  bool ok = true;
  for (int i = 0; i < 8; ++i) ok = ok && out[i] == 2 * i + 1;
  puts(ok ? "PASS" : "FAIL");
  return ok ? 0 : 1;
}
