// The device generators give cuRAND's numbers. The expected values are those of NVIDIA's headers, run on the host.
#include <hip/hip_runtime.h>
#include "astport_compat/math/not_negative.h"
#include "astport_compat/random/discrete.h"
#include "astport_compat/random/distributions.h"
#include "astport_compat/random/generators.h"
#include "astport_compat/random/states.h"
#include <cmath>
#include <cstdio>

struct astrandStateXORWOW;
#include <hiprand/hiprand_kernel.h>

// Bits and uniform numbers must be equal. Normal ones may differ as `sinf` does.
struct Digest {
  unsigned long long exact;
  double close;

  __device__ void equal(double number) { exact = exact * 1099511628211ull + (unsigned long long)(astport::not_negative(number * 9223372036854775808.0)); }
  __device__ void count(unsigned long long number) { exact = exact * 1099511628211ull + number; }
  __device__ void near(double number) { close = 0.99 * close + number; }
};

template <typename State>
__device__ void singles(State* state, Digest& digest) {
  for (int i = 0; i < 3; ++i) {
    digest.count(astrand(state));
    digest.equal(astrand_uniform(state));
    digest.equal(astrand_uniform_double(state));
    digest.near(astrand_normal(state));
    digest.near(astrand_normal_double(state));
  }
  for (int i = 0; i < 3; ++i) {
    digest.near(astrand_log_normal(state, 0.1f * i, 0.5f));
    digest.near(astrand_log_normal_double(state, 0.1 * i, 0.5));
    digest.count(astrand_poisson(state, 7.5));
    digest.count(astrand_poisson(state, 5000));
  }
}

template <typename State>
__device__ void pseudo(State* state, unsigned long long seed, Digest& digest) {
  astrand_init(seed, seed % 7 + (seed & 1ull << 40), seed % 11, state);
  singles(state, digest);
  skipahead(0x100000003ull, state);
  digest.near(astrand_normal2(state).y);
  digest.near(astrand_normal2_double(state).x);
  skipahead_sequence(5, state);
  digest.near(astrand_log_normal2(state, 0, 1).x);
  digest.near(astrand_log_normal2_double(state, 0, 1).y);
  digest.count(astrand(state));
}

template <typename State>
__device__ void quasi(State* state, Digest& digest) {
  singles(state, digest);
  skipahead(1000, state);
  digest.count(astrand_poisson(state, 700));  // expect: RANDOM_SEQUENCE
}

__device__ astrandState kept[2];

__global__ void draw(Digest* digests) {
  __shared__ astrandStateMRG32k3a mrg;
  astrandStatePhilox4_32_10_t philox;
  astrandStateXORWOW_t* xorwow = &kept[1];
  const unsigned long long seeds[] = {0, 1234, 0xfedcbb9876543210ull};
  for (unsigned long long seed : seeds) {
    pseudo(xorwow, seed, digests[0]);
    pseudo(&mrg, seed, digests[1]);
    skipahead_subsequence(3, &mrg);
    digests[1].count(astrand(&mrg));
    pseudo(&philox, seed, digests[2]);
    digests[2].count(astrand4(&philox).y);
    digests[2].equal(astrand_uniform4(&philox).w);
    digests[2].equal(astrand_uniform2_double(&philox).y);
    digests[2].equal(astrand_uniform4_double(&philox).z);
    digests[2].near(astrand_normal4(&philox).z);
    digests[2].near(astrand_normal4_double(&philox).w);
    digests[2].near(astrand_log_normal4(&philox, 0, 1).w);
    digests[2].near(astrand_log_normal4_double(&philox, 0, 1).z);
    digests[2].count(astrand_poisson4(&philox, 3).w);
    digests[2].count(astrand_poisson4(&philox, 9000).z);
  }

  unsigned narrow[32];
  unsigned long long wide[64];
  for (int i = 0; i < 64; ++i) wide[i] = 0x9e3779b97f4a7c15ull * (i + 1), narrow[i / 2] = wide[i] >> 32;
  astrandStateSobol32 sobol32;
  astrandStateScrambledSobol32_t scrambled32;
  astrandStateSobol64_t sobol64;
  astrandStateScrambledSobol64 scrambled64;
  astrand_init(narrow, 5, &sobol32);
  astrand_init(narrow, 0xabcdef01, 9, &scrambled32);
  astrand_init(wide, 1ull << 35, &sobol64);
  astrand_init(wide, 0xabcdef0123456789ull, 9, &scrambled64);
  quasi(&sobol32, digests[3]);
  quasi(&scrambled32, digests[3]);
  quasi(&sobol64, digests[4]);
  quasi(&scrambled64, digests[4]);
}

// For these means the numbers are not cuRAND's, but their mean and variance are right.
__global__ void moments(double* sums) {
  astrandStatePhilox4_32_10_t state;
  astrand_init(3, 0, 0, &state);
  for (int i = 0; i < 4000; ++i) {
    const double away = astrand_poisson(&state, 100) - 100.0;
    sums[0] += away / 4000;
    sums[1] += away * away / 4000;
  }
}

static_assert(sizeof(astrandState) == 48 && sizeof(astrandStatePhilox4_32_10_t) == 64, "as in CUDA");

int main() {
  const Digest expected[] = {
      {0xc2dcf2eb56b8aecull, 34.827067},
      {0x1a9d3bbc54edf39bull, 27.873938},
      {0x4a913d1de481e16aull, 28.124964},
      {0x54b3871ac5f74e2eull, 16.112688},
      {0x7b0ed4dd0382d543ull, 12.690864},
  };
  Digest* digests = nullptr;
  double* sums = nullptr;
  hipMallocManaged(&digests, sizeof expected);
  hipMallocManaged(&sums, 2 * sizeof(double));
  hipMemset(digests, 0, sizeof expected);
  hipMemset(sums, 0, 2 * sizeof(double));
  hipLaunchKernelGGL(draw, dim3(1), dim3(1), 0, 0, digests);
  hipLaunchKernelGGL(moments, dim3(1), dim3(1), 0, 0, sums);
  hipDeviceSynchronize();
  bool ok = std::fabs(sums[0]) < 0.5 && std::fabs(sums[1] - 100) < 7;
  for (int i = 0; i < 5; ++i) {
    ok = ok && digests[i].exact == expected[i].exact && std::fabs(digests[i].close - expected[i].close) < 1e-4;
  }
  puts(ok ? "PASS" : "FAIL");
}
