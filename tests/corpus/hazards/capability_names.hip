#include <cstdio>
#include <hip/hip_runtime.h>

__global__ void scale(float* out, bool fused) {
  const float x = threadIdx.x;
  out[threadIdx.x] = fused ? fmaf(x, 0.5f, 3.0f) : x * 0.5f + 3.0f;
}

int main() {
  hipDeviceProp_t device;
  hipGetDeviceProperties(&device, 0);
  const bool fast_logits = device.major * 10 + device.minor >= 80;  // expect: COMPUTE_CAPABILITY

  float* out = nullptr;
  hipMallocManaged(&out, 16 * sizeof(float));
  hipLaunchKernelGGL(scale, dim3(1), dim3(16), 0, 0, out, fast_logits);
  hipDeviceSynchronize();

  bool ok = true;
  for (int i = 0; i < 16; ++i) ok = ok && out[i] == 0.5f * i + 3.0f;
  puts(ok ? "PASS" : "FAIL");
  return ok ? 0 : 1;
}
