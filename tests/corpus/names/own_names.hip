// The declaration decides, not the spelling.
#include <cstdio>
#include <hip/hip_runtime.h>

struct Counts {
  int cudaMalloc = 0;
  int cudaFree() { return cudaMalloc; }
  void reset();
};

namespace traced {
inline int cudaMemset(int n) { return n; }
inline int both(void* p) { return cudaMemset(1) + ::hipMemset(p, 0, 1); }
#ifdef VERBOSE
inline int again(void* p) { return cudaMemset(2) + ::hipMemset(p, 0, 1); }
#endif
}  // namespace traced

namespace cuda { int own_level = 1; }
enum Stage { cudaStageUpload, cudaStageRun };
int cudaCheckEverything() { return cuda::own_level + cudaStageRun; }

#define BUMP(counts) ((counts).cudaMalloc++)
#define PASS_ON(cudaError) (cudaError)
#define NAME_OF(call) #call

void Counts::reset() {
#ifdef VERBOSE
  cudaMalloc = 0;
#endif
}

int run(Counts& counts, hipStream_t cudaStreamCreate) {
  void* data;
  const hipError_t cudaError = hipMalloc(&data, 4);  // cudaMalloc stays here
  BUMP(counts);
  puts("cudaMalloc" NAME_OF(cudaFree));
#ifdef VERBOSE
  hipError_t cudaGetLastError = hipStreamSynchronize(cudaStreamCreate);
  if (cudaGetLastError != hipSuccess || cudaError != hipSuccess) counts.cudaFree();
#endif
  return PASS_ON(cudaError) + hipFree(data);
}
