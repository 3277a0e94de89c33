// cuRAND's device generators: the same bits for the same seed, subsequence and offset.
//
// rocRAND has the same recurrences but seeds them differently. Its tables serve for the long jumps.
#ifndef ASTPORT_RANDOM_GENERATORS_H
#define ASTPORT_RANDOM_GENERATORS_H

#include "states.h"

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#include <rocrand/rocrand_kernel.h>

#define ASTPORT_RANDOM_FUNCTION __host__ __device__ inline __attribute__((always_inline))

// The ten rounds of Salmon et al., "Parallel random numbers: as easy as 1, 2, 3" (2011).
ASTPORT_RANDOM_FUNCTION uint4 astrand_Philox4x32_10(uint4 words, uint2 key) {
#pragma unroll
  for (unsigned round = 0; round < 10; ++round) {
    const unsigned long long first = 0xD2511F53ull * words.x, second = 0xCD9E8D57ull * words.z;
    words = make_uint4((second >> 32) ^ words.y ^ (key.x + round * 0x9E3779B9u), second,
                       (first >> 32) ^ words.w ^ (key.y + round * 0xBB67AE85u), first);
  }
  return words;
}

namespace astport {
namespace random_detail {

// One of rocRAND's engines, which works on the words of a state for as long as it lives.
class xorwow : public rocrand_state_xorwow {
 public:
  ASTPORT_RANDOM_FUNCTION explicit xorwow(astrandStateXORWOW* state) : state_(state) {
    m_state.d = state->d;
    for (int i = 0; i < 5; ++i) m_state.x[i] = state->v[i];
  }
  ASTPORT_RANDOM_FUNCTION ~xorwow() {
    state_->d = m_state.d;
    for (int i = 0; i < 5; ++i) state_->v[i] = m_state.x[i];
  }

 private:
  astrandStateXORWOW* state_;
};

class mrg : public rocrand_state_mrg32k3a {
 public:
  ASTPORT_RANDOM_FUNCTION explicit mrg(astrandStateMRG32k3a* state) : state_(state) {
    for (int i = 0; i < 3; ++i) m_state.g1[i] = state->s1[i], m_state.g2[i] = state->s2[i];
  }
  ASTPORT_RANDOM_FUNCTION ~mrg() {
    for (int i = 0; i < 3; ++i) state_->s1[i] = m_state.g1[i], state_->s2[i] = m_state.g2[i];
  }

 private:
  astrandStateMRG32k3a* state_;
};

// Adds to the 128-bit counter, and computes its output.
ASTPORT_RANDOM_FUNCTION void advance(astrandStatePhilox4_32_10* state, unsigned __int128 blocks) {
  unsigned __int128 counter;
  __builtin_memcpy(&counter, &state->ctr, sizeof counter);
  counter += blocks;
  state->ctr = make_uint4(counter, counter >> 32, counter >> 64, counter >> 96);
  state->output = astrand_Philox4x32_10(state->ctr, state->key);
}

// Selects, since an index would move the state from registers to memory.
ASTPORT_RANDOM_FUNCTION unsigned component(uint4 words, unsigned at) {
  return at == 0 ? words.x : at == 1 ? words.y : at == 2 ? words.z : words.w;
}

template <class Sobol, class Word = decltype(Sobol::i)>
ASTPORT_RANDOM_FUNCTION void seek(Sobol* state, decltype(Sobol::i) index) {
  state->i = index;
  state->x = state->c;
  for (Word gray = index ^ index >> 1; gray; gray &= gray - 1) {
    state->x ^= state->direction_vectors[__builtin_ctzll(gray)];
  }
}

template <class Sobol, class Word>
ASTPORT_RANDOM_FUNCTION void start(Sobol* state, const Word* directions, Word scramble, Word index) {
  for (unsigned bit = 0; bit < 8 * sizeof(Word); ++bit) state->direction_vectors[bit] = directions[bit];
  state->c = scramble;
  seek(state, index);
}

template <class Sobol, class Word = decltype(Sobol::i)>
ASTPORT_RANDOM_FUNCTION Word next_point(Sobol* state) {
  const Word point = state->x, last_bit = ~(~Word(0) >> 1);
  state->x ^= state->direction_vectors[__builtin_ctzll(~state->i++ | last_bit)];
  return point;
}

}  // namespace random_detail
}  // namespace astport

// XORWOW

ASTPORT_RANDOM_FUNCTION unsigned astrand(astrandStateXORWOW* state) {
  return astport::random_detail::xorwow(state).next();
}
ASTPORT_RANDOM_FUNCTION void skipahead(unsigned long long count, astrandStateXORWOW* state) {
  astport::random_detail::xorwow(state).discard(count);
}
ASTPORT_RANDOM_FUNCTION void skipahead_sequence(unsigned long long count, astrandStateXORWOW* state) {
  astport::random_detail::xorwow(state).discard_subsequence(count);
}
ASTPORT_RANDOM_FUNCTION void astrand_init(unsigned long long seed, unsigned long long subsequence,
                                          unsigned long long offset, astrandStateXORWOW* state) {
  const unsigned low = (unsigned(seed) ^ 0xAAD26B49u) * 1099087573u;
  const unsigned high = (unsigned(seed >> 32) ^ 0xF7DCEFDDu) * 2591861531u;
  // The seed perturbs the state that Marsaglia's "Xorshift RNGs" (2003) starts from.
  *state = {6615241 + low + high,
            {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
            0, 0, 0, 0};
  skipahead_sequence(subsequence, state);
  skipahead(offset, state);
}

// MRG32k3a

ASTPORT_RANDOM_FUNCTION unsigned astrand(astrandStateMRG32k3a* state) {
  return astport::random_detail::mrg(state).next() * 1.000000048662;  // from the modulus up to 2^32
}
ASTPORT_RANDOM_FUNCTION void skipahead(unsigned long long count, astrandStateMRG32k3a* state) {
  astport::random_detail::mrg(state).discard(count);
}
ASTPORT_RANDOM_FUNCTION void skipahead_subsequence(unsigned long long count, astrandStateMRG32k3a* state) {
  astport::random_detail::mrg(state).discard_subsequence(count);
}
ASTPORT_RANDOM_FUNCTION void skipahead_sequence(unsigned long long count, astrandStateMRG32k3a* state) {
  astport::random_detail::mrg(state).discard_sequence(count);
}
ASTPORT_RANDOM_FUNCTION void astrand_init(unsigned long long seed, unsigned long long subsequence,
                                          unsigned long long offset, astrandStateMRG32k3a* state) {
  // Each word is 12345, times one half of the seed unless that is 0.
  const unsigned long long halves[] = {unsigned(seed) ^ 0x55555555u, unsigned(seed >> 32) ^ 0xAAAAAAAAu};
  *state = {};
  for (int i = 0; i < 3; ++i) {
    state->s1[i] = 12345 * (seed ? halves[i % 2] : 1) % ROCRAND_MRG32K3A_M1;
    state->s2[i] = 12345 * (seed ? halves[1 - i % 2] : 1) % ROCRAND_MRG32K3A_M2;
  }
  skipahead_subsequence(subsequence, state);
  skipahead(offset, state);
}

// Philox

ASTPORT_RANDOM_FUNCTION unsigned astrand(astrandStatePhilox4_32_10* state) {
  const unsigned bits = astport::random_detail::component(state->output, state->STATE);
  state->STATE = (state->STATE + 1) % 4;
  if (state->STATE == 0) astport::random_detail::advance(state, 1);
  return bits;
}
ASTPORT_RANDOM_FUNCTION uint4 astrand4(astrandStatePhilox4_32_10* state) {
  const uint4 old = state->output;
  astport::random_detail::advance(state, 1);
  const uint4 fresh = state->output;
  if (state->STATE == 0) return old;
  if (state->STATE == 1) return make_uint4(old.y, old.z, old.w, fresh.x);
  if (state->STATE == 2) return make_uint4(old.z, old.w, fresh.x, fresh.y);
  return make_uint4(old.w, fresh.x, fresh.y, fresh.z);
}
ASTPORT_RANDOM_FUNCTION void skipahead(unsigned long long count, astrandStatePhilox4_32_10* state) {
  const unsigned used = state->STATE + count % 4;
  state->STATE = used % 4;
  astport::random_detail::advance(state, count / 4 + used / 4);
}
ASTPORT_RANDOM_FUNCTION void skipahead_sequence(unsigned long long count, astrandStatePhilox4_32_10* state) {
  astport::random_detail::advance(state, static_cast<unsigned __int128>(count) << 64);
}
ASTPORT_RANDOM_FUNCTION void astrand_init(unsigned long long seed, unsigned long long subsequence,
                                          unsigned long long offset, astrandStatePhilox4_32_10* state) {
  *state = {};
  state->key = make_uint2(seed, seed >> 32);
  state->ctr = make_uint4(0, 0, subsequence, subsequence >> 32);
  skipahead(offset, state);
}

// Sobol

#define ASTPORT_SOBOL(Plain, Scrambled, Word)                                                                  \
  ASTPORT_RANDOM_FUNCTION void astrand_init(const Word* directions, Word offset, Plain* state) {               \
    astport::random_detail::start<Plain, Word>(state, directions, 0, offset);                                  \
  }                                                                                                            \
  ASTPORT_RANDOM_FUNCTION void astrand_init(const Word* directions, Word scramble, Word offset, Scrambled* state) { \
    astport::random_detail::start(state, directions, scramble, offset);                                        \
  }                                                                                                            \
  ASTPORT_SOBOL_STEPS(Plain, Word)                                                                             \
  ASTPORT_SOBOL_STEPS(Scrambled, Word)
#define ASTPORT_SOBOL_STEPS(State, Word)                                                                       \
  ASTPORT_RANDOM_FUNCTION Word astrand(State* state) { return astport::random_detail::next_point(state); }     \
  ASTPORT_RANDOM_FUNCTION void skipahead(unsigned long long count, State* state) {                             \
    astport::random_detail::seek(state, state->i + count);                                                     \
  }
ASTPORT_SOBOL(astrandStateSobol32, astrandStateScrambledSobol32, unsigned)
ASTPORT_SOBOL(astrandStateSobol64, astrandStateScrambledSobol64, unsigned long long)
#undef ASTPORT_SOBOL
#undef ASTPORT_SOBOL_STEPS

// MTGP32 is rocRAND's, with other parameters than cuRAND's. Its other states come from a library or a project's own AMD branch.

ASTPORT_RANDOM_FUNCTION unsigned astrand(rocrand_state_mtgp32* state) { return rocrand(state); }
ASTPORT_RANDOM_FUNCTION uint4 astrand4(rocrand_state_philox4x32_10* state) { return rocrand4(state); }

#define ASTPORT_ROCRAND_STATE(State)                                                                 \
  ASTPORT_RANDOM_FUNCTION unsigned astrand(State* state) { return rocrand(state); }                  \
  ASTPORT_RANDOM_FUNCTION void astrand_init(unsigned long long seed, unsigned long long subsequence, \
                                            unsigned long long offset, State* state) {               \
    rocrand_init(seed, subsequence, offset, state);                                                  \
  }
ASTPORT_ROCRAND_STATE(rocrand_state_xorwow)
ASTPORT_ROCRAND_STATE(rocrand_state_mrg32k3a)
ASTPORT_ROCRAND_STATE(rocrand_state_philox4x32_10)
#undef ASTPORT_ROCRAND_STATE

#endif  // __HIPCC__
#endif  // ASTPORT_RANDOM_GENERATORS_H
