// A device-wide radix sort on a part of floating-point keys. rocPRIM refuses that, unless a struct holds each key.
#ifndef ASTPORT_CUB_FLOAT_SORT_H
#define ASTPORT_CUB_FLOAT_SORT_H

#include "qualifier.h"
#include "radix_sort.h"

#ifdef __HIPCC__
#include <hipcub/hipcub.hpp>

namespace astport {
namespace cub_detail {

template <class Key>
struct held {
  Key key;
};

struct open_held {
  template <class Key>
  __host__ __device__ hipcub::tuple<Key&> operator()(held<Key>& each) const {
    return hipcub::tuple<Key&>(each.key);
  }
};

template <class Key>
const held<Key>* as_held(const Key* keys) {
  return reinterpret_cast<const held<Key>*>(keys);
}
template <class Key>
held<Key>* as_held(Key* keys) {
  return reinterpret_cast<held<Key>*>(keys);
}
template <class Key>
hipcub::DoubleBuffer<held<Key>>& as_held(hipcub::DoubleBuffer<Key>& keys) {
  return reinterpret_cast<hipcub::DoubleBuffer<held<Key>>&>(keys);
}

// `sort` takes a function that gives its keys, and the arguments that choose the bits.
template <class Key, class Sort>
std::enable_if_t<!rocprim::is_floating_point<Key>::value, hipError_t> sort_bits(int begin, int end, Sort sort) {
  return sort([](auto& keys) -> auto& { return keys; }, begin, end);
}
template <class Key, class Sort>
std::enable_if_t<rocprim::is_floating_point<Key>::value, hipError_t> sort_bits(int begin, int end, Sort sort) {
  if (end - begin == 8 * sizeof(Key)) return sort_bits<int>(begin, end, sort);
  return sort([](auto& keys) -> decltype(auto) { return as_held(keys); }, open_held(), begin, end);
}

}  // namespace cub_detail

struct DeviceRadixSort {
#define ASTPORT_REST                                                                                      \
  Count count, int begin = 0, int end = 8 * sizeof(Key), hipStream_t stream = 0, bool /* debug_synchronous */ = false
#define ASTPORT_SORT(name, ...)                                                                           \
  return cub_detail::sort_bits<Key>(begin, end, [&](auto keys_of, auto... bits) {                         \
    return hipcub::DeviceRadixSort::name(scratch, bytes, __VA_ARGS__, count, bits..., stream);            \
  });
#define ASTPORT_SORTS(Order)                                                                              \
  template <class Key, class Count>                                                                       \
  static hipError_t SortKeys##Order(void* scratch, size_t& bytes, const Key* from, Key* to, ASTPORT_REST) { \
    ASTPORT_SORT(SortKeys##Order, keys_of(from), keys_of(to))                                             \
  }                                                                                                       \
  template <class Key, class Count>                                                                       \
  static hipError_t SortKeys##Order(void* scratch, size_t& bytes, hipcub::DoubleBuffer<Key>& keys, ASTPORT_REST) { \
    ASTPORT_SORT(SortKeys##Order, keys_of(keys))                                                          \
  }                                                                                                       \
  template <class Key, class Value, class Count>                                                          \
  static hipError_t SortPairs##Order(void* scratch, size_t& bytes, const Key* from, Key* to,              \
                                     const Value* values_from, Value* values_to, ASTPORT_REST) {          \
    ASTPORT_SORT(SortPairs##Order, keys_of(from), keys_of(to), values_from, values_to)                    \
  }                                                                                                       \
  template <class Key, class Value, class Count>                                                          \
  static hipError_t SortPairs##Order(void* scratch, size_t& bytes, hipcub::DoubleBuffer<Key>& keys,       \
                                     hipcub::DoubleBuffer<Value>& values, ASTPORT_REST) {                 \
    ASTPORT_SORT(SortPairs##Order, keys_of(keys), values)                                                 \
  }
  ASTPORT_SORTS()
  ASTPORT_SORTS(Descending)
#undef ASTPORT_SORTS
#undef ASTPORT_SORT
#undef ASTPORT_REST
};

}  // namespace astport

#endif  // __HIPCC__
#endif  // ASTPORT_CUB_FLOAT_SORT_H
