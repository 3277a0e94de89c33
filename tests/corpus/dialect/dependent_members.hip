// nvcc needs no `template` before a dependent member template, wherever the call stands.
#include <hip/hip_runtime.h>
#include <cstdio>

struct Box {
  int v[4];
  template <int N> __host__ __device__ int get() const { return v[N]; }
  template <int N> __host__ __device__ int plus(int x) const { return v[N] + x; }
  template <class T> __host__ __device__ T as(int at) const { return v[at]; }
  template <int N> __host__ __device__ static int twice(int x) { return 2 * N * x; }
};

template <class B>
struct Holder {
  int first;
  __device__ Holder(const B& b) : first(b.template plus<0>(1)) {}
};

template <class B>
__global__ void read(B b, int* out) {
  int a = b.template get<1>();
  const int c = b.template plus<2>(10), d{b.template plus<3>(20)};
  auto e = (&b)->template as<float>(0) + 1;
  int f[2] = {B::template twice<2>(1), b.template plus<0>(0)};
  *out = a + c + d + e + f[0] + f[1] + Holder<B>(b).first;
}

template <class B>
__device__ int never_instantiated(B b) {
  int a = b.template get<1>();
  return a;
}

int main() {
  int* out;
  hipMallocManaged(&out, sizeof(int));
  hipLaunchKernelGGL(read, dim3(1), dim3(1), 0, 0, Box{{1, 2, 3, 4}}, out);
  hipDeviceSynchronize();
  puts(*out == 2 + 13 + 24 + 2 + 4 + 1 + 2 ? "PASS" : "FAIL");
}
