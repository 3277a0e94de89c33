// On the device a negative float becomes an unsigned 0. A value that cannot be negative stays as it is.
#include <cstdint>
#include <cstdio>

__device__ unsigned char shade(float light) { return fminf(light, 255.f); }

template <int Gain>
__global__ void paint(unsigned char* pixels, uchar2* pair, float dark, double darker) {
  constexpr size_t first = Gain - 1.5;
  static_assert(first == 0, "it stays a constant");
  pixels[first] = dark * Gain;
  pixels[1] = static_cast<unsigned short>(darker);
  const unsigned char kept = dark;
  pixels[2] = kept + shade(dark) + (uint8_t)(dark - 1) + size_t(dark);
  pixels[3] = fminf(fmaxf(dark, 0.f), 255.f) + 0.5f * threadIdx.x;
  pixels[4] = [=]() -> uint8_t { return dark; }() + uint8_t(make_float2(dark, 0).x);
  *pair = make_uchar2(dark, 0);
}

int main() {
  unsigned char* pixels;
  cudaMallocManaged(&pixels, 8);
  paint<2><<<1, 1>>>(pixels, reinterpret_cast<uchar2*>(pixels + 6), -3.f, -700);
  cudaDeviceSynchronize();
  puts(pixels[0] | pixels[1] | pixels[2] | pixels[3] | pixels[4] | pixels[6] ? "FAIL" : "PASS");
}
