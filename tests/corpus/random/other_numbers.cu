#include <curand_kernel.h>
#include <curand_mtgp32_host.h>

void create(curandGenerator_t* generators) {
  curandCreateGenerator(&generators[0], CURAND_RNG_PSEUDO_DEFAULT);  // expect: RANDOM_SEQUENCE
  curandCreateGenerator(&generators[1], CURAND_RNG_PSEUDO_MRG32K3A);  // expect: RANDOM_SEQUENCE
  curandCreateGenerator(&generators[2], CURAND_RNG_QUASI_SOBOL32);
}

void seed(curandStateMtgp32* states, mtgp32_params_fast_t* table, mtgp32_kernel_params_t* parameters) {
  curandMakeMTGP32KernelState(states, table, parameters, 1, 7);  // expect: RANDOM_SEQUENCE
}

__global__ void draw(unsigned* out, curandStateMtgp32* block, curandStatePhilox4_32_10_t* own, double mean,
                     curandDiscreteDistribution_t table) {
  out[0] = curand(block) + curand_normal(block);
  out[1] = curand_poisson(own, mean);  // expect: RANDOM_SEQUENCE
  out[2] = curand_discrete(own, table);  // expect: RANDOM_SEQUENCE
  out[3] = curand_discrete4(own, table).x;  // expect: RANDOM_SEQUENCE
}
