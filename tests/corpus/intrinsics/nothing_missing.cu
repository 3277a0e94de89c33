__global__ void kernel(float* sums, unsigned long long* bits, const int* in) {
  atomicAdd(sums, rsqrtf(__ldg(in)) + rsqrt(2.0));
  atomicOr(bits, 1ull);
}
