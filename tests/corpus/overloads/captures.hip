// A lambda captures a constant that it passes by reference, so both sides must call one function.
// options: flags=["--extended-lambda", "--expt-relaxed-constexpr"]
#include <hip/hip_runtime.h>
#include "astport_compat/math/min_max.h"
#include <algorithm>
#include <cstdio>

using namespace std;

template <class Body>
__global__ void run(Body body) { body(); }

int main() {
  double* out = nullptr;
  hipMallocManaged(&out, sizeof(double));
  *out = -1;
  constexpr double floor = 0.5;
  constexpr short least = 3;
  const float most = 2;
  short count = 1;
  double scale = 4;
  hipLaunchKernelGGL(run, dim3(1), dim3(1), 0, 0, [=] __host__ __device__() {
    *out = max(*out, floor) + std::max(least, count) + min(most, 8.f);
    *out *= scale;
  });
  hipDeviceSynchronize();
  puts(*out == 22 ? "PASS" : "FAIL");
}
