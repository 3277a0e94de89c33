#include <cstdio>
#include <cuda_runtime.h>

__global__ void scale(float* out, bool fused) {
  const float x = threadIdx.x;
  out[threadIdx.x] = fused ? fmaf(x, 0.5f, 3.0f) : x * 0.5f + 3.0f;
}

int main() {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  const bool fast_logits = device.major * 10 + device.minor >= 80;  // expect: COMPUTE_CAPABILITY

  float* out = nullptr;
  cudaMallocManaged(&out, 16 * sizeof(float));
  scale<<<1, 16>>>(out, fast_logits);
  cudaDeviceSynchronize();

  bool ok = true;
  for (int i = 0; i < 16; ++i) ok = ok && out[i] == 0.5f * i + 3.0f;
  puts(ok ? "PASS" : "FAIL");
  return ok ? 0 : 1;
}
