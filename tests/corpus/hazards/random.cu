#include <curand_kernel.h>

__global__ void draw(float* out, curandState* saved) {  // expect: RANDOM_SEQUENCE
  curandState state;
  curand_init(7, threadIdx.x, 0, &state);
  out[threadIdx.x] = curand_uniform(&state);
  saved[threadIdx.x] = state;
}
