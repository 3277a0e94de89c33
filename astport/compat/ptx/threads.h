// PTX's special registers, shuffles, votes and barriers. See ptx/register.h.
//
// PTX is written for warps of 32 lanes, so a warp here has 32 even where the unit's own are native.
#ifndef ASTPORT_PTX_THREADS_H
#define ASTPORT_PTX_THREADS_H

#include "../device/scalar_intrinsics.h"
#include "../threads/barrier_votes.h"
#include "register.h"
#include "../warp/intrinsics.h"

#ifdef __HIPCC__

namespace astport {
namespace ptx {
inline namespace ASTPORT_WARP_NAMESPACE {

ASTPORT_DEVICE_FUNCTION u32 laneid() { return lane_id() % 32; }
ASTPORT_DEVICE_FUNCTION u32 warpid() { return thread_rank() / 32; }
ASTPORT_DEVICE_FUNCTION u32 nwarpid() { return 64; }  // A bound on %warpid.
ASTPORT_DEVICE_FUNCTION u32 lanemask_eq() { return 1u << laneid(); }
ASTPORT_DEVICE_FUNCTION u32 lanemask_lt() { return lanemask_eq() - 1; }
ASTPORT_DEVICE_FUNCTION u32 lanemask_le() { return lanemask_lt() | lanemask_eq(); }
ASTPORT_DEVICE_FUNCTION u32 lanemask_gt() { return ~lanemask_le(); }
ASTPORT_DEVICE_FUNCTION u32 lanemask_ge() { return ~lanemask_lt(); }
ASTPORT_DEVICE_FUNCTION u32 smid() { return __smid(); }
ASTPORT_DEVICE_FUNCTION u64 clock64() { return ::clock64(); }
ASTPORT_DEVICE_FUNCTION u32 clock() { return u32(clock64()); }
ASTPORT_DEVICE_FUNCTION u32 clock_hi() { return u32(clock64() >> 32); }
// In nanoseconds. The wall clock of gfx9 and later runs at 100 MHz, except on gfx908 and gfx90a.
#if defined(__gfx908__) || defined(__gfx90a__)
ASTPORT_DEVICE_FUNCTION u64 globaltimer() { return u64(wall_clock64()) * 40; }
#else
ASTPORT_DEVICE_FUNCTION u64 globaltimer() { return u64(wall_clock64()) * 10; }
#endif
ASTPORT_DEVICE_FUNCTION u32 globaltimer_lo() { return u32(globaltimer()); }
ASTPORT_DEVICE_FUNCTION u32 globaltimer_hi() { return u32(globaltimer() >> 32); }

namespace lanes {

ASTPORT_DEVICE_FUNCTION u32 from_unit(lane_mask mask) { return u32(mask >> (lane_id() & 32)); }
ASTPORT_DEVICE_FUNCTION lane_mask to_unit(u32 mask) { return lane_mask(mask) << (lane_id() & 32); }
ASTPORT_DEVICE_FUNCTION u32 voting(bool predicate, u32 mask) { return from_unit(ballot(predicate)) & mask; }

enum mode { up, down, bfly, idx };

// Gives the value, and whether its lane was in range. `limits` holds a segment's mask and a bound.
template <mode Mode>
ASTPORT_DEVICE_FUNCTION Registers<2> shuffle_and_test(u32 value, u32 operand, u32 limits, u32 = ~0u) {
  const int lane = laneid(), by = operand % 32, segment = limits >> 8 & 31;
  const int first = lane & segment, bound = first | (limits & 31 & ~segment);
  const int source = Mode == up     ? lane - by
                     : Mode == down ? lane + by
                     : Mode == bfly ? lane ^ by
                                    : first | (by & ~segment);
  const bool in_range = Mode == up ? source >= bound : source <= bound;
  return registers(shfl(value, in_range ? source : lane, 32), in_range);
}

template <mode Mode>
ASTPORT_DEVICE_FUNCTION Register shuffle(u32 value, u32 operand, u32 limits, u32 = ~0u) {
  return shuffle_and_test<Mode>(value, operand, limits).at[0];
}

ASTPORT_DEVICE_FUNCTION Register vote_ballot(bool predicate, u32 mask = ~0u) {
  return voting(predicate, mask);
}
ASTPORT_DEVICE_FUNCTION Register vote_any(bool predicate, u32 mask = ~0u) {
  return voting(predicate, mask) != 0;
}
ASTPORT_DEVICE_FUNCTION Register vote_all(bool predicate, u32 mask = ~0u) {
  return voting(!predicate, mask) == 0;
}
ASTPORT_DEVICE_FUNCTION Register vote_uni(bool predicate, u32 mask = ~0u) {
  const u32 agree = voting(predicate, mask), disagree = voting(!predicate, mask);
  return agree == 0 || disagree == 0;
}

template <class Type>
ASTPORT_DEVICE_FUNCTION Register match_any(Type value, u32 mask) {
  return from_unit(match_any_sync(to_unit(mask), value));
}

template <class Type>
ASTPORT_DEVICE_FUNCTION Registers<2> match_all_and_test(Type value, u32 mask) {
  int all_match;
  const u32 matched = from_unit(match_all_sync(to_unit(mask), value, &all_match));
  return registers(matched, all_match);
}

template <class Type>
ASTPORT_DEVICE_FUNCTION Register match_all(Type value, u32 mask) {
  return match_all_and_test(value, mask).at[0];
}

#define ASTPORT_REDUX(name)                                          \
  template <class Type>                                              \
  ASTPORT_DEVICE_FUNCTION Register redux_##name(Type value, u32 mask) { \
    return reduce_##name##_sync(to_unit(mask), value);               \
  }
ASTPORT_REDUX(add)
ASTPORT_REDUX(min)
ASTPORT_REDUX(max)
ASTPORT_REDUX(and)
ASTPORT_REDUX(or)
ASTPORT_REDUX(xor)
#undef ASTPORT_REDUX

// Every thread of the block takes part in these, so the barrier's number does not matter.
ASTPORT_DEVICE_FUNCTION void bar_sync(u32) { __syncthreads(); }
ASTPORT_DEVICE_FUNCTION Register bar_popc(u32, bool predicate) { return barrier_count(predicate); }
ASTPORT_DEVICE_FUNCTION Register bar_and(u32, bool predicate) { return barrier_and(predicate); }
ASTPORT_DEVICE_FUNCTION Register bar_or(u32, bool predicate) { return barrier_or(predicate); }
ASTPORT_DEVICE_FUNCTION void bar_warp(u32 mask) { syncwarp(to_unit(mask)); }
ASTPORT_DEVICE_FUNCTION void sleep(u32 nanoseconds) { nanosleep(nanoseconds); }

}  // namespace lanes

// The forms with .sync and those without are one function, whose last argument is the mask, if any.
#define ASTPORT_SHUFFLE(mode)                                 \
  ASTPORT_PTX(shfl_##mode##_b32, lanes::shuffle<lanes::mode>) \
  ASTPORT_PTX(shfl_##mode##_b32_and_test, lanes::shuffle_and_test<lanes::mode>)
ASTPORT_SHUFFLE(up)
ASTPORT_SHUFFLE(down)
ASTPORT_SHUFFLE(bfly)
ASTPORT_SHUFFLE(idx)
#undef ASTPORT_SHUFFLE

ASTPORT_PTX(vote_ballot_b32, lanes::vote_ballot)
ASTPORT_PTX(vote_any_pred, lanes::vote_any)
ASTPORT_PTX(vote_all_pred, lanes::vote_all)
ASTPORT_PTX(vote_uni_pred, lanes::vote_uni)
ASTPORT_DEVICE_FUNCTION Register activemask_b32() { return lanes::voting(true, ~0u); }

#define ASTPORT_TYPED(name, Type) ASTPORT_PTX(name##_##Type, lanes::name<Type>)
ASTPORT_TYPED(match_any, b32)
ASTPORT_TYPED(match_any, b64)
ASTPORT_TYPED(match_all, b32)
ASTPORT_TYPED(match_all, b64)
ASTPORT_TYPED(redux_add, s32)
ASTPORT_TYPED(redux_min, s32)
ASTPORT_TYPED(redux_max, s32)
ASTPORT_TYPED(redux_add, u32)
ASTPORT_TYPED(redux_min, u32)
ASTPORT_TYPED(redux_max, u32)
ASTPORT_TYPED(redux_and, b32)
ASTPORT_TYPED(redux_or, b32)
ASTPORT_TYPED(redux_xor, b32)
#undef ASTPORT_TYPED
ASTPORT_PTX(match_all_b32_and_test, lanes::match_all_and_test<b32>)
ASTPORT_PTX(match_all_b64_and_test, lanes::match_all_and_test<b64>)

ASTPORT_PTX(bar_sync, lanes::bar_sync)
ASTPORT_PTX(bar_red_popc_u32, lanes::bar_popc)
ASTPORT_PTX(bar_red_and_pred, lanes::bar_and)
ASTPORT_PTX(bar_red_or_pred, lanes::bar_or)
ASTPORT_PTX(bar_warp_sync, lanes::bar_warp)
ASTPORT_PTX(nanosleep_u32, lanes::sleep)
using astport::brkpt;
using astport::trap;

}  // namespace ASTPORT_WARP_NAMESPACE
}  // namespace ptx
}  // namespace astport

#endif  // __HIPCC__
#endif  // ASTPORT_PTX_THREADS_H
