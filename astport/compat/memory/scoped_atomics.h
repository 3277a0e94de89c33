// The atomics with a _block or _system suffix that HIP lacks.
#ifndef ASTPORT_SCOPED_ATOMICS_H
#define ASTPORT_SCOPED_ATOMICS_H

#include "ordered_atomics.h"

#ifdef __HIPCC__

namespace astport {

#define ASTPORT_SCOPED(name, scope, operation)                                    \
  template <class Type>                                                           \
  ASTPORT_DEVICE_FUNCTION Type name##_##scope(Type* address, bits::as_given<Type> value) { \
    return atomics::operation(address, value, {false, thread_scope_##scope});     \
  }
ASTPORT_SCOPED(atomicAdd, block, fetch_add)
ASTPORT_SCOPED(atomicSub, block, fetch_sub)
ASTPORT_SCOPED(atomicExch, block, exchange)
ASTPORT_SCOPED(atomicMin, block, fetch_min)
ASTPORT_SCOPED(atomicMax, block, fetch_max)
ASTPORT_SCOPED(atomicAnd, block, fetch_and)
ASTPORT_SCOPED(atomicOr, block, fetch_or)
ASTPORT_SCOPED(atomicXor, block, fetch_xor)
ASTPORT_SCOPED(atomicInc, block, fetch_inc)
ASTPORT_SCOPED(atomicDec, block, fetch_dec)
ASTPORT_SCOPED(atomicInc, system, fetch_inc)
ASTPORT_SCOPED(atomicDec, system, fetch_dec)
#undef ASTPORT_SCOPED

template <class Type>
ASTPORT_DEVICE_FUNCTION Type atomicCAS_block(Type* address, bits::as_given<Type> expected, bits::as_given<Type> desired) {
  return atomics::compare_and_swap(address, expected, desired, {false, thread_scope_block});
}

}  // namespace astport

#endif  // __HIPCC__
#endif  // ASTPORT_SCOPED_ATOMICS_H
