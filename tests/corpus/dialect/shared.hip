#include <hip/hip_runtime.h>
#include "astport_compat/memory/uninitialized.h"
#include <cstdio>

struct Sum { int value = 0; };
struct Unmarked { Unmarked() {} int value; };
struct Destroyed { ~Destroyed() {} int value; };

__shared__ astport::uninitialized<Sum> total_storage; static constexpr auto& total = total_storage.value;

template <class T>
__device__ int unconstructed() {
  __shared__ astport::uninitialized<T> first_storage; constexpr auto& first = first_storage.value; __shared__ astport::uninitialized<T *> chosen_storage; constexpr auto& chosen = chosen_storage.value; __shared__ astport::uninitialized<T[2]> rest_storage; constexpr auto& rest = rest_storage.value;
  __shared__ astport::uninitialized<Destroyed > last_storage; constexpr auto& last = last_storage.value;
  __shared__ astport::uninitialized<volatile dim3> size_storage; constexpr auto& size = size_storage.value;
  chosen = rest + 1;
  [=] { first_storage.value.value = chosen_storage.value->value = last_storage.value.value = total.value = size_storage.value.x = 1000; }();
  return first.value + rest[1].value + last.value + total.value + size.x;
}

__global__ void exchange(int* out) {
  __shared__ astport::uninitialized<Sum[2][32]> sums_storage; constexpr auto& sums = sums_storage.value;
  __shared__ __align__(16) astport::uninitialized<dim3> shape_storage; constexpr auto& shape = shape_storage.value;
  __shared__ int sized[64];
  sums[threadIdx.x / 32][threadIdx.x % 32].value = threadIdx.x;
  alignas(16) static __shared__ char aligned[4];
  sized[threadIdx.x] = 1 + reinterpret_cast<size_t>(aligned) % 16;
  if (threadIdx.x == 0) shape.x = sizeof(sums);
  __syncthreads();
  if (threadIdx.x == 1) *out = sums[1][31].value + shape.x + sized[63] + unconstructed<Unmarked>();
}

int main() {
  int* out = nullptr;
  hipMallocManaged(&out, sizeof(int));
  hipLaunchKernelGGL(exchange, dim3(1), dim3(64), 0, 0, out);
  hipDeviceSynchronize();
  puts(*out == 63 + 256 + 1 + 5000 ? "PASS" : "FAIL");
}
