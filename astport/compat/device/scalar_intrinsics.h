// Small device intrinsics that HIP lacks, or has with other results.
#ifndef ASTPORT_DEVICE_H
#define ASTPORT_DEVICE_H

#include "../math/bit_casts.h"
#include "../threads/barrier_votes.h"

#ifdef __HIPCC__

namespace astport {

[[noreturn]] ASTPORT_DEVICE_FUNCTION void trap() { __builtin_trap(); }

// With no debugger, a breakpoint ends the kernel on an NVIDIA GPU too.
ASTPORT_DEVICE_FUNCTION void brkpt() { __builtin_trap(); }

// CUDA sleeps for anything from no time to twice the time asked, and for 1 ms at most.
ASTPORT_DEVICE_FUNCTION void nanosleep(unsigned nanoseconds) {
  constexpr unsigned step = 64;  // About what s_sleep 2 takes: 128 cycles.
  for (unsigned left = bits::least(nanoseconds, 1000000u) / step; left != 0; --left)
    __builtin_amdgcn_s_sleep(2);
  __builtin_amdgcn_s_sleep(1);
}

// HIP's results have the other signedness, which changes `__popc(a) - __popc(b) < 0`, for example.
ASTPORT_DEVICE_FUNCTION int popc(unsigned x) { return __builtin_popcount(x); }
ASTPORT_DEVICE_FUNCTION int popcll(unsigned long long x) { return __builtin_popcountll(x); }
ASTPORT_DEVICE_FUNCTION unsigned umul24(unsigned a, unsigned b) { return ::__umul24(a, b); }
ASTPORT_DEVICE_FUNCTION unsigned fns(unsigned mask, unsigned base, int offset) {
  return ::__fns32(mask, base, offset);
}

// HIP's subtracts in int, which may overflow.
ASTPORT_FUNCTION unsigned sad(int a, int b, unsigned sum) {
  return unsigned(bits::most(a, b)) - unsigned(bits::least(a, b)) + sum;
}

ASTPORT_DEVICE_FUNCTION float tanhf(float x) { return ::tanhf(x); }

// HIP's __log2f takes a subnormal for 0. Its __powf is the slow powf, where CUDA's is NaN for a negative base.
ASTPORT_FUNCTION float log2f(float x) { return __builtin_log2f(x); }
ASTPORT_FUNCTION float powf(float x, float y) { return __builtin_exp2f(y * __builtin_log2f(x)); }

ASTPORT_FUNCTION unsigned umin(unsigned a, unsigned b) { return bits::least(a, b); }
ASTPORT_FUNCTION unsigned umax(unsigned a, unsigned b) { return bits::most(a, b); }
ASTPORT_FUNCTION bits::s64 llmin(bits::s64 a, bits::s64 b) { return bits::least(a, b); }
ASTPORT_FUNCTION bits::s64 llmax(bits::s64 a, bits::s64 b) { return bits::most(a, b); }
ASTPORT_FUNCTION bits::u64 ullmin(bits::u64 a, bits::u64 b) { return bits::least(a, b); }
ASTPORT_FUNCTION bits::u64 ullmax(bits::u64 a, bits::u64 b) { return bits::most(a, b); }

ASTPORT_DEVICE_FUNCTION int syncthreads_count(bool predicate) { return barrier_count(predicate); }
ASTPORT_DEVICE_FUNCTION bool syncthreads_and(bool predicate) { return barrier_and(predicate); }
ASTPORT_DEVICE_FUNCTION bool syncthreads_or(bool predicate) { return barrier_or(predicate); }

ASTPORT_FUNCTION bits::u16 nv_bswap16(bits::u16 x) { return __builtin_bswap16(x); }
ASTPORT_FUNCTION bits::u32 nv_bswap32(bits::u32 x) { return __builtin_bswap32(x); }
ASTPORT_FUNCTION bits::u64 nv_bswap64(bits::u64 x) { return __builtin_bswap64(x); }

}  // namespace astport

#endif  // __HIPCC__
#endif  // ASTPORT_DEVICE_H
