// Lets `auto [x, y] = v;` take a vector apart. Before ROCm 7 the components are in a union, which forbids that.
#ifndef ASTPORT_VECTOR_BINDINGS_H
#define ASTPORT_VECTOR_BINDINGS_H

#include <hip/hip_runtime.h>
#include <hip/hip_version.h>

#include <cstddef>
#include <utility>

#if HIP_VERSION_MAJOR < 7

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

#endif  // HIP_VERSION_MAJOR < 7
#endif  // ASTPORT_VECTOR_BINDINGS_H
