// The states of cuRAND's device generators, with cuRAND's sizes and members.
//
// hipRAND's have constructors, so a __device__ or __shared__ variable cannot hold them. These are in the
// global namespace, since a project may declare them ahead with `struct`.
#ifndef ASTPORT_RANDOM_STATES_H
#define ASTPORT_RANDOM_STATES_H

#include <hip/hip_vector_types.h>

// Normal numbers come in pairs. A state keeps the second, and a flag that tells its distribution.
#define ASTPORT_SPARE_NUMBERS \
  int boxmuller_flag;         \
  int boxmuller_flag_double;  \
  float boxmuller_extra;      \
  double boxmuller_extra_double;

typedef struct astrandStateXORWOW {
  unsigned d, v[5];
  ASTPORT_SPARE_NUMBERS
} astrandStateXORWOW_t, astrandState_t, astrandState;

typedef struct astrandStateMRG32k3a {
  unsigned s1[3], s2[3];
  ASTPORT_SPARE_NUMBERS
} astrandStateMRG32k3a_t;

typedef struct astrandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  unsigned STATE;  // how much of the output is used up
  ASTPORT_SPARE_NUMBERS
} astrandStatePhilox4_32_10_t;

#undef ASTPORT_SPARE_NUMBERS

// `i` is the index of the next point, `x` that point, and `c` the scrambling constant.
#define ASTPORT_SOBOL_STATE(name, Word)                   \
  typedef struct name {                                   \
    Word i, x, c, direction_vectors[8 * sizeof(Word)];    \
  } name##_t;
ASTPORT_SOBOL_STATE(astrandStateSobol32, unsigned)
ASTPORT_SOBOL_STATE(astrandStateScrambledSobol32, unsigned)
ASTPORT_SOBOL_STATE(astrandStateSobol64, unsigned long long)
ASTPORT_SOBOL_STATE(astrandStateScrambledSobol64, unsigned long long)
#undef ASTPORT_SOBOL_STATE

#endif  // ASTPORT_RANDOM_STATES_H
