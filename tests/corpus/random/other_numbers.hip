#include <hip/hip_runtime.h>
#include <hiprand/hiprand_kernel.h>
#include <hiprand/hiprand_mtgp32_host.h>
#include "astport_compat/random/discrete.h"
#include "astport_compat/random/distributions.h"
#include "astport_compat/random/generators.h"
#include "astport_compat/random/states.h"

void create(hiprandGenerator_t* generators) {
  hiprandCreateGenerator(&generators[0], HIPRAND_RNG_PSEUDO_DEFAULT);  // expect: RANDOM_SEQUENCE
  hiprandCreateGenerator(&generators[1], HIPRAND_RNG_PSEUDO_MRG32K3A);  // expect: RANDOM_SEQUENCE
  hiprandCreateGenerator(&generators[2], HIPRAND_RNG_QUASI_SOBOL32);
}

void seed(hiprandStateMtgp32* states, mtgp32_params_fast_t* table, mtgp32_kernel_params_t* parameters) {
  hiprandMakeMTGP32KernelState(states, table, parameters, 1, 7);  // expect: RANDOM_SEQUENCE
}

__global__ void draw(unsigned* out, hiprandStateMtgp32* block, astrandStatePhilox4_32_10_t* own, double mean,
                     hiprandDiscreteDistribution_t table) {
  out[0] = astrand(block) + astrand_normal(block);
  out[1] = astrand_poisson(own, mean);  // expect: RANDOM_SEQUENCE
  out[2] = astrand_discrete(own, table);  // expect: RANDOM_SEQUENCE
  out[3] = astrand_discrete4(own, table).x;  // expect: RANDOM_SEQUENCE
}
