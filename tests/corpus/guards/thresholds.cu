// options: flags=["-arch=sm_80"]
#define TURING 750
#define HOPPER (900)

__global__ void transpose(int* tile) {
#if __CUDA_ARCH__ >= HOPPER
  asm("wgmma.fence.sync.aligned;");
#endif
#if __CUDA_ARCH__ >= TURING
  asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(tile[threadIdx.x]));  // expect: FALLBACK_TAKEN
#else
  tile[threadIdx.x] = tile[32 + threadIdx.x];
#endif
}
