// nvcc needs no `template` before a dependent member template, wherever the call stands.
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
  __device__ Holder(const B& b) : first(b.plus<0>(1)) {}
};

template <class B>
__global__ void read(B b, int* out) {
  int a = b.get<1>();
  const int c = b.plus<2>(10), d{b.plus<3>(20)};
  auto e = (&b)->as<float>(0) + 1;
  int f[2] = {B::twice<2>(1), b.plus<0>(0)};
  *out = a + c + d + e + f[0] + f[1] + Holder<B>(b).first;
}

template <class B>
__device__ int never_instantiated(B b) {
  int a = b.get<1>();
  return a;
}

int main() {
  int* out;
  cudaMallocManaged(&out, sizeof(int));
  read<<<1, 1>>>(Box{{1, 2, 3, 4}}, out);
  cudaDeviceSynchronize();
  puts(*out == 2 + 13 + 24 + 2 + 4 + 1 + 2 ? "PASS" : "FAIL");
}
