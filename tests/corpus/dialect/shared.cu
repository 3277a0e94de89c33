#include <cstdio>

struct Sum { int value = 0; };
struct Unmarked { Unmarked() {} int value; };
struct Destroyed { ~Destroyed() {} int value; };

__shared__ Sum total;

template <class T>
__device__ int unconstructed() {
  __shared__ T first, *chosen, rest[2];
  Destroyed __shared__ last;
  volatile __shared__ dim3 size;
  chosen = rest + 1;
  [=] { first.value = chosen->value = last.value = total.value = size.x = 1000; }();
  return first.value + rest[1].value + last.value + total.value + size.x;
}

__global__ void exchange(int* out) {
  __shared__ Sum sums[2][32];
  __shared__ __align__(16) dim3 shape;
  extern __shared__ int sized[64];
  sums[threadIdx.x / 32][threadIdx.x % 32].value = threadIdx.x;
  static __shared__ alignas(16) char aligned[4];
  sized[threadIdx.x] = 1 + reinterpret_cast<size_t>(aligned) % 16;
  if (threadIdx.x == 0) shape.x = sizeof(sums);
  __syncthreads();
  if (threadIdx.x == 1) *out = sums[1][31].value + shape.x + sized[63] + unconstructed<Unmarked>();
}

int main() {
  int* out = nullptr;
  cudaMallocManaged(&out, sizeof(int));
  exchange<<<1, 64>>>(out);
  cudaDeviceSynchronize();
  puts(*out == 63 + 256 + 1 + 5000 ? "PASS" : "FAIL");
}
