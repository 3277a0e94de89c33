#include <algorithm>
#include <cstdio>

struct Tagged : float2 { int tag; };

__host__ __device__ int kind(signed char) { return 1; }
__host__ __device__ int kind(int) { return 2; }
__device__ void negate(signed char& value) { value = -value; }

__global__ void run(char4* packed, bool* ok) {
  negate(packed->x);
  signed char* second = &packed->y;
  *second = packed->z + 1;
  const Tagged flat = {1, 2, 3}, copy{flat}, from_base = {copy, 4};
  *ok = kind(packed->w) == 1 && copy.y == 2 && copy.tag == 3 && from_base.x == 1 && from_base.tag == 4;
}

int main() {
  char4* packed = nullptr;
  bool* ok = nullptr;
  cudaMallocManaged(&packed, sizeof(char4));
  cudaMallocManaged(&ok, sizeof(bool));
  *packed = make_char4(1, 2, 3, 4);
  run<<<1, 1>>>(packed, ok);
  cudaDeviceSynchronize();
  puts(*ok && std::min(packed->x, static_cast<signed char>(0)) == -1 && packed->y == 4 ? "PASS" : "FAIL");
}
