// A lambda captures a constant that it passes by reference, so both sides must call one function.
// options: flags=["--extended-lambda", "--expt-relaxed-constexpr"]
#include <algorithm>
#include <cstdio>

using namespace std;

template <class Body>
__global__ void run(Body body) { body(); }

int main() {
  double* out = nullptr;
  cudaMallocManaged(&out, sizeof(double));
  *out = -1;
  constexpr double floor = 0.5;
  constexpr short least = 3;
  const float most = 2;
  short count = 1;
  double scale = 4;
  run<<<1, 1>>>([=] __host__ __device__() {
    *out = max(*out, floor) + max(least, count) + min(most, 8.f);
    *out *= scale;
  });
  cudaDeviceSynchronize();
  puts(*out == 22 ? "PASS" : "FAIL");
}
