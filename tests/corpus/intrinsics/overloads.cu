#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_pipeline.h>

struct Totals {
  __half halves[2];
  nv_bfloat162 pair;
  long long mask;
  unsigned short flag;
  unsigned ticket;
  float4 copy;
  int failed;
};

template <class T>
__device__ void accumulate(T* total, T value) { atomicAdd(total, value); }

__global__ void gather(Totals* totals, const float4* in, const nv_bfloat16* one) {
  __shared__ int arrived;
  __shared__ float4 staged;
  if (threadIdx.x == 0) {
    arrived = 0;
    __pipeline_memcpy_async(&staged, in, sizeof(float4), 4);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __stcs(&totals->copy, __ldcs(in));
  }
  __syncthreads();
  accumulate(&totals->halves[threadIdx.x % 2], __int2half_rn(threadIdx.x % 2 + 1));
  atomicAdd(&totals->pair, make_bfloat162(__ldg(one), __float2bfloat16_rz(2.01f)));
  atomicOr(&totals->mask, 1ll << threadIdx.x);
  atomicCAS(&totals->flag, 0, 9);
  atomicInc_system(&totals->ticket, 9);
  atomicAdd_block(&arrived, 1);
  __nanosleep(200);
  __syncthreads();

  float sine, cosine;
  sincos(0.f, &sine, &cosine);
  const bool ok = arrived == 64 && staged.z == 3 && staged.w == 0 && __ldcg(in).w == 4 && cosine == 1 &&
                  __half2int_rn(__ldcv(&totals->halves[1])) == 64 && __isShared(&staged) && __isGlobal(in);
  __half2_raw raw = __floats2half2_rn(1, 2);
  raw.x = raw.y;
  if (__low2float(__half2(raw)) != 2 || __ffsll(sizeof(float4)) != 5 || __tanhf(0) != 0) totals->failed = 1;
  if (!ok) totals->failed = 1;
  if (threadIdx.x > 64) __trap();
}

int main() {
  Totals* totals = nullptr;
  float4* in = nullptr;
  nv_bfloat16* one = nullptr;
  cudaMallocManaged(&totals, sizeof(Totals));
  cudaMallocManaged(&in, sizeof(float4));
  cudaMallocManaged(&one, sizeof(nv_bfloat16));
  cudaMemset(totals, 0, sizeof(Totals));
  *in = make_float4(1, 2, 3, 4);
  *one = __float2bfloat16_rn(rsqrtf(1));
  gather<<<1, 64>>>(totals, in, one);
  cudaDeviceSynchronize();
  const bool ok = !totals->failed && __half2float(totals->halves[0]) == 32 && __high2float(totals->pair) == 128 &&
                  totals->mask == -1 && totals->flag == 9 && totals->ticket == 4 && totals->copy.y == 2;
  puts(ok ? "PASS" : "FAIL");
}
