// Overloads that CUDA has and HIP lacks, of functions that both have: atomicAdd on half, for example.
//
// They join HIP's in the global namespace, so calls stay as they are, also in templates. Each is a
// template, which gives way to a plain function of the project's own or of a later ROCm.
#ifndef ASTPORT_MORE_OVERLOADS_H
#define ASTPORT_MORE_OVERLOADS_H

#include "../memory/ordered_atomics.h"

#ifdef __HIPCC__

struct __half;
struct __half2;
struct __hip_bfloat16;
struct __hip_bfloat162;

namespace astport {
namespace more_overloads {

template <class Type, class... Allowed>
struct one_of {};
template <class Type, class... Rest>
struct one_of<Type, Type, Rest...> {
  using type = Type;
};
template <class Type, class First, class... Rest>
struct one_of<Type, First, Rest...> : one_of<Type, Rest...> {};

template <class Type, class... Allowed>
using if_one_of = typename one_of<Type, Allowed...>::type;
template <class Type>
using if_narrow = if_one_of<Type, __half, __hip_bfloat16>;
template <class Type>
using if_narrow_pair = if_one_of<Type, __half2, __hip_bfloat162>;

// A project may switch HIP's operators on half off, so these do not use them.
template <class Type>
ASTPORT_DEVICE_FUNCTION Type atomicAdd(Type* address, if_narrow<Type> value) {
  return atomics::update(address, {false, thread_scope_device},
                         [value](Type old) { return __hadd(old, value); });
}
template <class Type>
ASTPORT_DEVICE_FUNCTION Type atomicAdd(Type* address, if_narrow_pair<Type> value) {
  return atomics::update(address, {false, thread_scope_device},
                         [value](Type old) { return __hadd2(old, value); });
}

#define ASTPORT_ATOMIC(name, operation, ...)                                             \
  template <class Type>                                                                  \
  ASTPORT_DEVICE_FUNCTION Type name(Type* address, if_one_of<Type, __VA_ARGS__> value) { \
    return atomics::operation(address, value, {false, thread_scope_device});             \
  }                                                                                      \
  template <class Type>                                                                  \
  ASTPORT_DEVICE_FUNCTION Type name##_system(Type* address, if_one_of<Type, __VA_ARGS__> value) { \
    return atomics::operation(address, value, {false, thread_scope_system});             \
  }
ASTPORT_ATOMIC(atomicAdd, fetch_add, float2, float4)
ASTPORT_ATOMIC(atomicAnd, fetch_and, long long)
ASTPORT_ATOMIC(atomicOr, fetch_or, long long)
ASTPORT_ATOMIC(atomicXor, fetch_xor, long long)
#undef ASTPORT_ATOMIC

template <class Type>
ASTPORT_DEVICE_FUNCTION Type atomicCAS(Type* address, if_one_of<Type, unsigned short> expected,
                                    bits::as_given<Type> desired) {
  return atomics::compare_and_swap(address, expected, desired, {false, thread_scope_device});
}

template <class Type>
ASTPORT_DEVICE_FUNCTION if_one_of<Type, ushort4, __hip_bfloat16, __hip_bfloat162> __ldg(const Type* address) {
  return *address;
}

// HIP has a signed and an unsigned form of each, so a third type, such as uint64_t, fits neither better.
template <class Type>
ASTPORT_DEVICE_FUNCTION int __ffs(Type x) {
  return __builtin_ffs(x);
}
template <class Type>
ASTPORT_DEVICE_FUNCTION int __ffsll(Type x) {
  return __builtin_ffsll(x);
}

}  // namespace more_overloads
}  // namespace astport

using astport::more_overloads::__ffs;
using astport::more_overloads::__ffsll;
using astport::more_overloads::__ldg;
using astport::more_overloads::atomicAdd;
using astport::more_overloads::atomicAdd_system;
using astport::more_overloads::atomicAnd;
using astport::more_overloads::atomicAnd_system;
using astport::more_overloads::atomicCAS;
using astport::more_overloads::atomicOr;
using astport::more_overloads::atomicOr_system;
using astport::more_overloads::atomicXor;
using astport::more_overloads::atomicXor_system;

#endif  // __HIPCC__
#endif  // ASTPORT_MORE_OVERLOADS_H
