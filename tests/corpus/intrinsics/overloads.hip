#include <hip/hip_runtime.h>
#include <cstdio>
#include <hip/hip_fp16.h>
#include <hip/hip_bf16.h>
#include "astport_compat/memory/async_copy.h"
#include "astport_compat/device/intrinsic_overloads.h"
#include "astport_compat/device/scalar_intrinsics.h"
#include "astport_compat/half/bfloat16_conversions.h"
#include "astport_compat/half/conversions.h"
#include "astport_compat/math/host_and_float_overloads.h"
#include "astport_compat/memory/address_spaces.h"
#include "astport_compat/memory/cache_hints.h"
#include "astport_compat/memory/scoped_atomics.h"

struct Totals {
  __half halves[2];
  __hip_bfloat162 pair;
  long long mask;
  unsigned short flag;
  unsigned ticket;
  float4 copy;
  int failed;
};

template <class T>
__device__ void accumulate(T* total, T value) { atomicAdd(total, value); }

__global__ void gather(Totals* totals, const float4* in, const __hip_bfloat16* one) {
  __shared__ int arrived;
  __shared__ float4 staged;
  if (threadIdx.x == 0) {
    arrived = 0;
    astport::pipeline_memcpy_async(&staged, in, sizeof(float4), 4);
    astport::pipeline_commit();
    astport::pipeline_wait_prior(0);
    astport::stcs(&totals->copy, astport::ldcs(in));
  }
  __syncthreads();
  accumulate(&totals->halves[threadIdx.x % 2], astport::int2half_rn(threadIdx.x % 2 + 1));
  atomicAdd(&totals->pair, astport::make_bfloat162(__ldg(one), astport::float2bfloat16_rz(2.01f)));
  atomicOr(&totals->mask, 1ll << threadIdx.x);
  atomicCAS(&totals->flag, 0, 9);
  astport::atomicInc_system(&totals->ticket, 9);
  astport::atomicAdd_block(&arrived, 1);
  astport::nanosleep(200);
  __syncthreads();

  float sine, cosine;
  sincos(0.f, &sine, &cosine);
  const bool ok = arrived == 64 && staged.z == 3 && staged.w == 0 && astport::ldcg(in).w == 4 && cosine == 1 &&
                  astport::half2int_rn(astport::ldcv(&totals->halves[1])) == 64 && astport::isShared(&staged) && astport::isGlobal(in);
  astport::half2_raw raw = __floats2half2_rn(1, 2);
  raw.x = raw.y;
  if (__low2float(__half2(raw)) != 2 || __ffsll(sizeof(float4)) != 5 || astport::tanhf(0) != 0) totals->failed = 1;
  if (!ok) totals->failed = 1;
  if (threadIdx.x > 64) astport::trap();
}

int main() {
  Totals* totals = nullptr;
  float4* in = nullptr;
  __hip_bfloat16* one = nullptr;
  hipMallocManaged(&totals, sizeof(Totals));
  hipMallocManaged(&in, sizeof(float4));
  hipMallocManaged(&one, sizeof(__hip_bfloat16));
  hipMemset(totals, 0, sizeof(Totals));
  *in = make_float4(1, 2, 3, 4);
  *one = astport::float2bfloat16_rn(rsqrtf(1));
  hipLaunchKernelGGL(gather, dim3(1), dim3(64), 0, 0, totals, in, one);
  hipDeviceSynchronize();
  const bool ok = !totals->failed && __half2float(totals->halves[0]) == 32 && __high2float(totals->pair) == 128 &&
                  totals->mask == -1 && totals->flag == 9 && totals->ticket == 4 && totals->copy.y == 2;
  puts(ok ? "PASS" : "FAIL");
}
