#include <curand_kernel.h>

void create(curandGenerator_t* generators) {
  curandCreateGenerator(&generators[0], CURAND_RNG_PSEUDO_DEFAULT);  // expect: RANDOM_SEQUENCE
  curandCreateGenerator(&generators[1], CURAND_RNG_PSEUDO_MRG32K3A);  // expect: RANDOM_SEQUENCE
  curandCreateGenerator(&generators[2], CURAND_RNG_QUASI_SOBOL32);
}

__global__ void draw(unsigned* out, curandStateMtgp32* block, curandStatePhilox4_32_10_t* own, double mean,
                     curandDiscreteDistribution_t table) {
  out[0] = curand(block) + curand_normal(block);
  out[1] = curand_poisson(own, mean);  // expect: RANDOM_SEQUENCE
  out[2] = curand_discrete(own, table);  // expect: RANDOM_SEQUENCE
  out[3] = curand_discrete4(own, table).x;  // expect: RANDOM_SEQUENCE
}
