// Loads and stores with a cache hint: __ldcg, __stcs and their kin.
//
// Most hints only affect speed. But code relies on __ldcg and __ldcv to see what another block or the host
// has written, and on __stcg and __stwt to show it, so those are volatile: they go past the nearest cache.
#ifndef ASTPORT_CACHE_HINTS_H
#define ASTPORT_CACHE_HINTS_H

#include "../math/bit_casts.h"

#ifdef __HIPCC__

namespace astport {
namespace hints {

template <class Word, int Count>
struct words {
  typedef Word type __attribute__((ext_vector_type(Count), may_alias));
};

// A built-in type that moves a Type in one access.
template <class Type, class Word = bits::word<char[alignof(Type) < 4 ? alignof(Type) : 4]>>
using carrier = typename words<Word, sizeof(Type) / sizeof(Word)>::type;

template <class Type>
ASTPORT_DEVICE_FUNCTION Type load_fresh(const Type* address) {
  const carrier<Type> loaded = *reinterpret_cast<const volatile carrier<Type>*>(address);
  return bits::cast<Type>(loaded);
}

template <class Type>
ASTPORT_DEVICE_FUNCTION void store_through(Type* address, const Type& value) {
  *reinterpret_cast<volatile carrier<Type>*>(address) = bits::cast<carrier<Type>>(value);
}

template <class Type>
ASTPORT_DEVICE_FUNCTION Type load_once(const Type* address) {
  return bits::cast<Type>(__builtin_nontemporal_load(reinterpret_cast<const carrier<Type>*>(address)));
}

template <class Type>
ASTPORT_DEVICE_FUNCTION void store_once(Type* address, const Type& value) {
  __builtin_nontemporal_store(bits::cast<carrier<Type>>(value), reinterpret_cast<carrier<Type>*>(address));
}

}  // namespace hints

#define ASTPORT_LOAD(name, result)                   \
  template <class Type>                              \
  ASTPORT_DEVICE_FUNCTION Type name(const Type* address) { \
    return result;                                   \
  }
ASTPORT_LOAD(ldca, *address)
ASTPORT_LOAD(ldcs, hints::load_once(address))
ASTPORT_LOAD(ldlu, hints::load_once(address))
ASTPORT_LOAD(ldcg, hints::load_fresh(address))
ASTPORT_LOAD(ldcv, hints::load_fresh(address))
#undef ASTPORT_LOAD

#define ASTPORT_STORE(name, action)                                        \
  template <class Type>                                                    \
  ASTPORT_DEVICE_FUNCTION void name(Type* address, bits::as_given<Type> value) { \
    action;                                                                \
  }
ASTPORT_STORE(stwb, *address = value)
ASTPORT_STORE(stcs, hints::store_once(address, value))
ASTPORT_STORE(stcg, hints::store_through(address, value))
ASTPORT_STORE(stwt, hints::store_through(address, value))
#undef ASTPORT_STORE

}  // namespace astport

#endif  // __HIPCC__
#endif  // ASTPORT_CACHE_HINTS_H
