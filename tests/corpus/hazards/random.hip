#include <hip/hip_runtime.h>
#include <hiprand/hiprand_kernel.h>

__global__ void draw(float* out, hiprandState* saved) {  // expect: RANDOM_SEQUENCE
  hiprandState state;
  hiprand_init(7, threadIdx.x, 0, &state);
  out[threadIdx.x] = hiprand_uniform(&state);
  saved[threadIdx.x] = state;
}
