// Loads and stores with a cache hint: __ldcg, __stcs and their kin.
//
// Most hints only affect speed. But code relies on __ldcg and __ldcv to see what another block or the host
// has written, and on __stcg and __stwt to show it, so those are volatile: they go past the nearest cache.
#ifndef ASTPORT_CACHE_HINTS_H
#define ASTPORT_CACHE_HINTS_H

#include "bits.h"

#ifdef __HIPCC__

namespace astport {
namespace hints {

template <class Word, int Count>
struct words {
  typedef Word type __attribute__((ext_vector_type(Count), may_alias));
};

// A built-in type that moves a T in one access.
template <class T, class Word = bits::word<char[alignof(T) < 4 ? alignof(T) : 4]>>
using carrier = typename words<Word, sizeof(T) / sizeof(Word)>::type;

template <class T>
ASTPORT_DEVICE_FUNCTION T load_fresh(const T* address) {
  const carrier<T> loaded = *reinterpret_cast<const volatile carrier<T>*>(address);
  return bits::cast<T>(loaded);
}

template <class T>
ASTPORT_DEVICE_FUNCTION void store_through(T* address, const T& value) {
  *reinterpret_cast<volatile carrier<T>*>(address) = bits::cast<carrier<T>>(value);
}

template <class T>
ASTPORT_DEVICE_FUNCTION T load_once(const T* address) {
  return bits::cast<T>(__builtin_nontemporal_load(reinterpret_cast<const carrier<T>*>(address)));
}

template <class T>
ASTPORT_DEVICE_FUNCTION void store_once(T* address, const T& value) {
  __builtin_nontemporal_store(bits::cast<carrier<T>>(value), reinterpret_cast<carrier<T>*>(address));
}

}  // namespace hints

#define ASTPORT_LOAD(name, result)                   \
  template <class T>                                 \
  ASTPORT_DEVICE_FUNCTION T name(const T* address) { \
    return result;                                   \
  }
ASTPORT_LOAD(ldca, *address)
ASTPORT_LOAD(ldcs, hints::load_once(address))
ASTPORT_LOAD(ldlu, hints::load_once(address))
ASTPORT_LOAD(ldcg, hints::load_fresh(address))
ASTPORT_LOAD(ldcv, hints::load_fresh(address))
#undef ASTPORT_LOAD

#define ASTPORT_STORE(name, action)                                        \
  template <class T>                                                       \
  ASTPORT_DEVICE_FUNCTION void name(T* address, bits::as_given<T> value) { \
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
