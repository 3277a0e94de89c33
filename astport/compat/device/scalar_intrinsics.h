// Small device intrinsics that HIP lacks, or declares with another type of result.
#ifndef ASTPORT_DEVICE_H
#define ASTPORT_DEVICE_H

#include "../math/bit_casts.h"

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

ASTPORT_DEVICE_FUNCTION float tanhf(float x) { return ::tanhf(x); }

ASTPORT_FUNCTION unsigned umin(unsigned a, unsigned b) { return bits::least(a, b); }
ASTPORT_FUNCTION unsigned umax(unsigned a, unsigned b) { return bits::most(a, b); }
ASTPORT_FUNCTION bits::s64 llmin(bits::s64 a, bits::s64 b) { return bits::least(a, b); }
ASTPORT_FUNCTION bits::s64 llmax(bits::s64 a, bits::s64 b) { return bits::most(a, b); }
ASTPORT_FUNCTION bits::u64 ullmin(bits::u64 a, bits::u64 b) { return bits::least(a, b); }
ASTPORT_FUNCTION bits::u64 ullmax(bits::u64 a, bits::u64 b) { return bits::most(a, b); }

ASTPORT_DEVICE_FUNCTION int syncthreads_count(bool predicate) { return __syncthreads_count(predicate); }
ASTPORT_DEVICE_FUNCTION bool syncthreads_and(bool predicate) { return __syncthreads_and(predicate); }
ASTPORT_DEVICE_FUNCTION bool syncthreads_or(bool predicate) { return __syncthreads_or(predicate); }

ASTPORT_FUNCTION bits::u16 nv_bswap16(bits::u16 x) { return __builtin_bswap16(x); }
ASTPORT_FUNCTION bits::u32 nv_bswap32(bits::u32 x) { return __builtin_bswap32(x); }
ASTPORT_FUNCTION bits::u64 nv_bswap64(bits::u64 x) { return __builtin_bswap64(x); }

}  // namespace astport

#endif  // __HIPCC__
#endif  // ASTPORT_DEVICE_H
