#include <cassert>
#include <cstdio>
#define NO_DEVICE_CODE do { printf("unsupported"); __trap(); } while (0)
unsigned on_the_host(unsigned x);

__host__ __device__ unsigned transpose(unsigned x) {
#if __CUDA_ARCH__ >= 750
  asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(x) : "r"(x));  // expect: INLINE_PTX
#else
#endif
#if __CUDA_ARCH__ >= 750
  asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(x) : "r"(x));  // expect: INLINE_PTX
#else
  (void)x;
  assert(false && "needs sm_75");
  return x;
#endif
#if __CUDA_ARCH__ >= 750
  asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(x) : "r"(x));  // expect: INLINE_PTX
#elif defined(__CUDA_ARCH__)
  NO_DEVICE_CODE;
#endif
#ifdef __CUDA_ARCH__
  asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(x) : "r"(x));  // expect: INLINE_PTX
#else
  x = on_the_host(x);
#endif
  return x;
}
