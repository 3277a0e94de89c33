// Atomic accesses with an order and a scope. The scoped atomics, PTX and cuda::atomic are built on these.
#ifndef ASTPORT_MEMORY_MODEL_H
#define ASTPORT_MEMORY_MODEL_H

#include "../math/bit_casts.h"

namespace astport {

// The values are those of clang's __MEMORY_SCOPE_* macros.
enum thread_scope {
  thread_scope_system = 0,
  thread_scope_device = 1,
  thread_scope_block = 2,
  thread_scope_thread = 4
};

namespace atomics {

struct access {
  // CUDA's acquire and release order shared and global memory together. With clang only sequential
  // consistency does, so that stands for every order but relaxed.
  bool ordered;
  thread_scope scope;
};

#ifdef __HIPCC__
#define ASTPORT_ATOMIC(op, how, ...) __scoped_atomic_##op(__VA_ARGS__, how.scope)
#else
#define ASTPORT_ATOMIC(op, how, ...) __atomic_##op(__VA_ARGS__)
#endif
// Newer clang assumes that no atomic touches fine-grained or remote memory, such as managed and pinned memory.
#ifdef __has_extension
#if __has_extension(clang_atomic_attributes)
#define ASTPORT_ANY_MEMORY [[clang::atomic(fine_grained_memory, remote_memory)]]
#endif
#endif
#ifndef ASTPORT_ANY_MEMORY
#define ASTPORT_ANY_MEMORY
#endif
#define ASTPORT_ORDER(how) (how.ordered ? __ATOMIC_SEQ_CST : __ATOMIC_RELAXED)

template <class Type>
ASTPORT_FUNCTION bits::word<Type>* as_word(const Type* address) {
  static_assert(sizeof(Type) == sizeof(bits::word<Type>), "an atomic access is to 1, 2, 4 or 8 bytes");
  return reinterpret_cast<bits::word<Type>*>(const_cast<Type*>(address));
}

template <class Type>
ASTPORT_FUNCTION Type load(const Type* address, access how) {
  return bits::cast<Type>(ASTPORT_ATOMIC(load_n, how, as_word(address), ASTPORT_ORDER(how)));
}

template <class Type>
ASTPORT_FUNCTION void store(Type* address, Type value, access how) {
  ASTPORT_ATOMIC(store_n, how, as_word(address), bits::of(value), ASTPORT_ORDER(how));
}

template <class Type>
ASTPORT_FUNCTION Type exchange(Type* address, Type value, access how) {
  ASTPORT_ANY_MEMORY {
    return bits::cast<Type>(
        ASTPORT_ATOMIC(exchange_n, how, as_word(address), bits::of(value), ASTPORT_ORDER(how)));
  }
}

// Returns the old value. It compares bits, not values.
template <class Type>
ASTPORT_FUNCTION Type compare_and_swap(Type* address, Type expected, Type desired, access how) {
  auto seen = bits::of(expected);
  ASTPORT_ANY_MEMORY {
    if (how.ordered)
      ASTPORT_ATOMIC(compare_exchange_n, how, as_word(address), &seen, bits::of(desired), false,
                     __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    else
      ASTPORT_ATOMIC(compare_exchange_n, how, as_word(address), &seen, bits::of(desired), false,
                     __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  }
  return bits::cast<Type>(seen);
}

// Replaces the value by change(value), and returns the old one.
template <class Type, class Change>
ASTPORT_FUNCTION Type update(Type* address, access how, Change change) {
  for (Type old = load(address, {false, how.scope});;) {
    const Type seen = compare_and_swap(address, old, Type(change(old)), how);
    if (bits::of(seen) == bits::of(old)) return old;
    old = seen;
  }
}

// Each of these is one instruction for the types that the compiler knows it for, else a loop.
#define ASTPORT_LOOP(name, applies, result)                                                          \
  template <class Type>                                                                              \
  ASTPORT_FUNCTION typename std::enable_if<applies, Type>::type name(Type* address, Type value, access how) { \
    return update(address, how, [value](Type old) { return result; });                               \
  }
#define ASTPORT_FETCH(name, known, result)                                                         \
  template <class Type>                                                                            \
  ASTPORT_FUNCTION typename std::enable_if<known, Type>::type name(Type* address, Type value, access how) { \
    ASTPORT_ANY_MEMORY { return ASTPORT_ATOMIC(name, how, address, value, ASTPORT_ORDER(how)); }   \
  }                                                                                                \
  ASTPORT_LOOP(name, !known, result)

#ifdef __HIPCC__
ASTPORT_FETCH(fetch_add, std::is_arithmetic<Type>::value, old + value)
ASTPORT_FETCH(fetch_min, std::is_integral<Type>::value, bits::least(old, value))
ASTPORT_FETCH(fetch_max, std::is_integral<Type>::value, bits::most(old, value))
#else
ASTPORT_FETCH(fetch_add, std::is_integral<Type>::value, old + value)
ASTPORT_LOOP(fetch_min, sizeof(Type) != 0, bits::least(old, value))
ASTPORT_LOOP(fetch_max, sizeof(Type) != 0, bits::most(old, value))
#endif
ASTPORT_FETCH(fetch_sub, std::is_integral<Type>::value, old - value)
ASTPORT_FETCH(fetch_and, std::is_integral<Type>::value, old & value)
ASTPORT_FETCH(fetch_or, std::is_integral<Type>::value, old | value)
ASTPORT_FETCH(fetch_xor, std::is_integral<Type>::value, old ^ value)
// These count within 0 to `value`, and wrap.
ASTPORT_LOOP(fetch_inc, std::is_unsigned<Type>::value, old >= value ? 0 : old + 1)
ASTPORT_LOOP(fetch_dec, std::is_unsigned<Type>::value, old == 0 || old > value ? value : old - 1)

#undef ASTPORT_FETCH
#undef ASTPORT_LOOP
#undef ASTPORT_ORDER
#undef ASTPORT_ANY_MEMORY
#undef ASTPORT_ATOMIC

#ifdef __HIPCC__
// Like CUDA's, the sum is atomic for each element, not for the vector.
ASTPORT_FUNCTION float2 fetch_add(float2* address, float2 value, access how) {
  return make_float2(fetch_add(&address->x, value.x, how), fetch_add(&address->y, value.y, how));
}
ASTPORT_FUNCTION float4 fetch_add(float4* address, float4 value, access how) {
  return make_float4(fetch_add(&address->x, value.x, how), fetch_add(&address->y, value.y, how),
                     fetch_add(&address->z, value.z, how), fetch_add(&address->w, value.w, how));
}
#endif

ASTPORT_FUNCTION void fence(thread_scope scope) {
#ifdef __HIP_DEVICE_COMPILE__
  if (scope == thread_scope_system) __threadfence_system();
  if (scope == thread_scope_device) __threadfence();
  if (scope == thread_scope_block) __threadfence_block();
#else
  if (scope != thread_scope_thread) __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

// Lets other wavefronts run while this one waits in a loop.
ASTPORT_FUNCTION void pause() {
#ifdef __HIP_DEVICE_COMPILE__
  __builtin_amdgcn_s_sleep(1);
#endif
}

}  // namespace atomics
}  // namespace astport

#endif  // ASTPORT_MEMORY_MODEL_H
