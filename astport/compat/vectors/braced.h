// A list in braces whose type differs between instantiations or expansions, and may be a vector.
//
// CUDA's vectors are aggregates, so the components that a list leaves out are zero. HIP's need them all.
#ifndef ASTPORT_BRACED_H
#define ASTPORT_BRACED_H

#include <hip/hip_runtime.h>

#include <type_traits>
#include <utility>

namespace astport {
namespace braces {

template <class Type>
struct tag {};

template <class Element, unsigned Rank, class... Values,
          class = typename std::enable_if<sizeof...(Values) == Rank>::type>
__host__ __device__ constexpr HIP_vector_type<Element, Rank> padded(int, Values... values) {
  return HIP_vector_type<Element, Rank>(values...);
}

template <class Element, unsigned Rank, class... Values>
__host__ __device__ constexpr HIP_vector_type<Element, Rank> padded(long, Values... values) {
  return padded<Element, Rank>(0, values..., Element());
}

template <class Element, unsigned Rank, class... Values>
__host__ __device__ constexpr auto make(tag<HIP_vector_type<Element, Rank>>, int, Values&&... values)
    -> decltype(padded<Element, Rank>(0, static_cast<Element>(values)...)) {
  return padded<Element, Rank>(0, static_cast<Element>(values)...);
}

// Any other type, and the copy of a vector. A constant that fitted the braces is none here.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnarrowing"
template <class Type, class... Values>
__host__ __device__ constexpr Type make(tag<Type>, long, Values&&... values) {
  return Type{static_cast<Values&&>(values)...};
}
#pragma GCC diagnostic pop

template <class Make>
struct deferred {
  Make make;

  template <class Type>
  __host__ __device__ operator Type() const {
    return make(tag<Type>());
  }
};

}  // namespace braces

template <class Type, class... Values>
__host__ __device__ constexpr typename std::decay<Type>::type braced(Values&&... values) {
  return braces::make(braces::tag<typename std::decay<Type>::type>(), 0, static_cast<Values&&>(values)...);
}

// Where the code does not name the type, as for an argument.
template <class... Values>
__host__ __device__ auto braced_values(Values... values) {
  auto make = [=](auto type) { return braces::make(type, 0, values...); };
  return braces::deferred<decltype(make)>{make};
}

}  // namespace astport

#endif  // ASTPORT_BRACED_H
