// `v.x` for constant expressions. Before ROCm 7 a vector is a union, and its constructors fill the other member.
//
// `components(v).x` reads and `changing(v).x` writes. Both return any other object as it is, for a template's sake.
#ifndef ASTPORT_CONSTANT_COMPONENTS_H
#define ASTPORT_CONSTANT_COMPONENTS_H

#include <hip/hip_runtime.h>
#include <hip/hip_version.h>

#include <cstddef>
#include <utility>

namespace astport {
namespace constant_vectors {

// Being constexpr, these functions serve both the host and the device.
template <class Other>
constexpr Other&& read(Other&& other, long) {
  return static_cast<Other&&>(other);
}
template <class Other>
constexpr Other&& change(Other&& other, long) {
  return static_cast<Other&&>(other);
}

#if HIP_VERSION_MAJOR < 7

template <class Element, unsigned Rank>
struct elements {
  Element at[Rank];
};

template <class Element, unsigned Rank>
constexpr elements<Element, Rank> elements_of(const HIP_vector_base<Element, Rank>& vector) {
  return __builtin_bit_cast(elements<Element, Rank>, vector.data);
}

template <class Member>
struct members {
  Member x, y, z, w;

  constexpr const members* operator->() const { return this; }
};

template <class Element, unsigned Rank>
constexpr members<Element> values(const HIP_vector_base<Element, Rank>& vector) {
  const auto all = elements_of(vector);
  return {all.at[0], all.at[1 % Rank], all.at[2 % Rank], all.at[3 % Rank]};
}

// Stands for one component, and assigns the whole vector.
template <class Element, unsigned Rank>
struct component {
  HIP_vector_base<Element, Rank>& vector;
  unsigned position;

  template <class Value>
  constexpr Element operator=(Value value) const {
    auto all = elements_of(vector);
    all.at[position] = value;
    return assign(all, std::make_index_sequence<Rank>());
  }
#define ASTPORT_COMPOUND(op)                                \
  template <class Value>                                    \
  constexpr Element operator op##=(Value value) const {     \
    return *this = elements_of(vector).at[position] op value; \
  }
  ASTPORT_COMPOUND(+) ASTPORT_COMPOUND(-) ASTPORT_COMPOUND(*) ASTPORT_COMPOUND(/) ASTPORT_COMPOUND(%)
  ASTPORT_COMPOUND(&) ASTPORT_COMPOUND(|) ASTPORT_COMPOUND(^) ASTPORT_COMPOUND(<<) ASTPORT_COMPOUND(>>)
#undef ASTPORT_COMPOUND
  constexpr Element operator++() const { return *this += 1; }
  constexpr Element operator--() const { return *this -= 1; }
  constexpr Element operator++(int) const { return step(1); }
  constexpr Element operator--(int) const { return step(-1); }

  constexpr Element step(int by) const {
    const Element old = elements_of(vector).at[position];
    *this += by;
    return old;
  }
  template <std::size_t... Positions>
  constexpr Element assign(elements<Element, Rank> all, std::index_sequence<Positions...>) const {
    vector = HIP_vector_base<Element, Rank>(all.at[Positions]...);
    return all.at[position];
  }
};

template <class Element, unsigned Rank>
constexpr members<component<Element, Rank>> places(HIP_vector_base<Element, Rank>& vector) {
  return {{vector, 0}, {vector, 1}, {vector, 2}, {vector, 3}};
}

template <class Element, unsigned Rank>
constexpr auto values(const HIP_vector_base<Element, Rank>* vector) {
  return values(*vector);
}
template <class Element, unsigned Rank>
constexpr auto places(HIP_vector_base<Element, Rank>* vector) {
  return places(*vector);
}

template <class Vector>
constexpr auto read(Vector&& vector, int) -> decltype(constant_vectors::values(vector)) {
  return constant_vectors::values(vector);
}
template <class Vector>
constexpr auto change(Vector&& vector, int) -> decltype(constant_vectors::places(vector)) {
  return constant_vectors::places(vector);
}

#endif  // HIP_VERSION_MAJOR < 7

}  // namespace constant_vectors

template <class Vector>
constexpr decltype(auto) components(Vector&& vector) {
  return constant_vectors::read(static_cast<Vector&&>(vector), 0);
}
template <class Vector>
constexpr decltype(auto) changing(Vector&& vector) {
  return constant_vectors::change(static_cast<Vector&&>(vector), 0);
}

}  // namespace astport

#endif  // ASTPORT_CONSTANT_COMPONENTS_H
