#include <hip/hip_runtime.h>
#include <algorithm>
#include <cstdio>

struct Tagged : float2 { int tag; };

__host__ __device__ int kind(signed char) { return 1; }
__host__ __device__ int kind(int) { return 2; }
__device__ void negate(signed char& value) { value = -value; }

__global__ void run(char4* packed, bool* ok) {
  negate(reinterpret_cast<signed char&>(packed->x));
  signed char* second = &reinterpret_cast<signed char&>(packed->y);
  *second = packed->z + 1;
  const Tagged flat = {float2{1, 2}, 3}, copy{flat}, from_base = {copy, 4};
  *ok = kind(static_cast<signed char>(packed->w)) == 1 && copy.y == 2 && copy.tag == 3 && from_base.x == 1 && from_base.tag == 4;
}

int main() {
  char4* packed = nullptr;
  bool* ok = nullptr;
  hipMallocManaged(&packed, sizeof(char4));
  hipMallocManaged(&ok, sizeof(bool));
  *packed = make_char4(1, 2, 3, 4);
  hipLaunchKernelGGL(run, dim3(1), dim3(1), 0, 0, packed, ok);
  hipDeviceSynchronize();
  puts(*ok && std::min(reinterpret_cast<const signed char&>(packed->x), static_cast<signed char>(0)) == -1 && packed->y == 4 ? "PASS" : "FAIL");
}
