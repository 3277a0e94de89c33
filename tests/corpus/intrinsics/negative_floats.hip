// On the device a negative float becomes an unsigned 0. A value that cannot be negative stays as it is.
#include <hip/hip_runtime.h>
#include "astport_compat/math/not_negative.h"
#include <cstdint>
#include <cstdio>

__device__ unsigned char shade(float light) { return astport::not_negative(fminf(light, 255.f)); }

template <int Gain>
__global__ void paint(unsigned char* pixels, uchar2* pair, float dark, double darker) {
  constexpr size_t first = astport::not_negative(Gain - 1.5);
  static_assert(first == 0, "it stays a constant");
  pixels[first] = astport::not_negative(dark * Gain);
  pixels[1] = static_cast<unsigned short>(astport::not_negative(darker));
  const unsigned char kept = astport::not_negative(dark);
  pixels[2] = kept + shade(dark) + (uint8_t)(astport::not_negative(dark - 1)) + size_t(astport::not_negative(dark));
  pixels[3] = fminf(fmaxf(dark, 0.f), 255.f) + 0.5f * threadIdx.x;
  pixels[4] = [=]() -> uint8_t { return astport::not_negative(dark); }() + uint8_t(astport::not_negative(make_float2(dark, 0).x));
  *pair = make_uchar2(astport::not_negative(dark), 0);
}

int main() {
  unsigned char* pixels;
  hipMallocManaged(&pixels, 8);
  hipLaunchKernelGGL(paint<2>, dim3(1), dim3(1), 0, 0, pixels, reinterpret_cast<uchar2*>(pixels + 6), -3.f, -700);
  hipDeviceSynchronize();
  puts(pixels[0] | pixels[1] | pixels[2] | pixels[3] | pixels[4] | pixels[6] ? "FAIL" : "PASS");
}
