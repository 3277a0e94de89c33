// Lets `auto [x, y] = v;` take a vector apart. HIP keeps the components in a union, which forbids that.
#ifndef ASTPORT_VECTOR_BINDINGS_H
#define ASTPORT_VECTOR_BINDINGS_H

#include <hip/hip_runtime.h>

#include <cstddef>
#include <utility>

namespace std {
template <class Type, unsigned Rank>
struct tuple_size<HIP_vector_type<Type, Rank>> : integral_constant<size_t, Rank> {};

template <size_t Component, class Type, unsigned Rank>
struct tuple_element<Component, HIP_vector_type<Type, Rank>> {
  using type = Type;
};
}  // namespace std

// The language looks for `get` in the vector's own namespace.
template <std::size_t Component, class Type, unsigned Rank>
__host__ __device__ Type& get(HIP_vector_type<Type, Rank>& vector) {
  return reinterpret_cast<Type*>(&vector)[Component];
}
template <std::size_t Component, class Type, unsigned Rank>
__host__ __device__ const Type& get(const HIP_vector_type<Type, Rank>& vector) {
  return reinterpret_cast<const Type*>(&vector)[Component];
}
template <std::size_t Component, class Type, unsigned Rank>
__host__ __device__ Type&& get(HIP_vector_type<Type, Rank>&& vector) {
  return std::move(get<Component>(vector));
}

#endif  // ASTPORT_VECTOR_BINDINGS_H
