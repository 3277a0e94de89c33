// Lets a project's own operators on float2 and its kin win over those that HIP's vector types bring.
#ifndef ASTPORT_OPERATORS_H
#define ASTPORT_OPERATORS_H

#include <type_traits>

// Of two overloads that are otherwise equally good, clang takes the one with this attribute.
#ifdef __clang__
#define ASTPORT_PREFERRED __attribute__((enable_if(true, "")))
#else
#define ASTPORT_PREFERRED
#endif

namespace astport {
template <class Given, class Scalar>
using if_converts = typename std::enable_if<std::is_convertible<Given, Scalar>::value, int>::type;
template <class Given, class Scalar, class Promoted = decltype(+std::declval<Given>())>
using if_promotes = typename std::enable_if<
    std::is_same<typename std::conditional<std::is_same<Promoted, float>::value, double, Promoted>::type,
                 typename std::decay<Scalar>::type>::value,
    int>::type;
}  // namespace astport

// HIP's operators take a scalar of any type, so they would win `v + 1` from operator+(float2, float).
// These follow such an operator, and pass those calls on to it. Being constexpr, they serve host and device.
#define ASTPORT_SCALAR_RIGHT(condition, op, Vector, Scalar)                   \
  template <class Given, astport::condition<Given, Scalar> = 0>               \
  constexpr decltype(auto) ASTPORT_PREFERRED operator op(Vector v, Given s) { \
    return v op static_cast<typename std::decay<Scalar>::type>(s);            \
  }
#define ASTPORT_SCALAR_LEFT(condition, op, Scalar, Vector)                    \
  template <class Given, astport::condition<Given, Scalar> = 0>               \
  constexpr decltype(auto) ASTPORT_PREFERRED operator op(Given s, Vector v) { \
    return static_cast<typename std::decay<Scalar>::type>(s) op v;            \
  }
#define ASTPORT_ANY_SCALAR_RIGHT(...) ASTPORT_SCALAR_RIGHT(if_converts, __VA_ARGS__)
#define ASTPORT_ANY_SCALAR_LEFT(...) ASTPORT_SCALAR_LEFT(if_converts, __VA_ARGS__)
// For one of several overloads: it takes a `short` for its `int`, or a `float` for its `double`.
#define ASTPORT_PROMOTED_SCALAR_RIGHT(...) ASTPORT_SCALAR_RIGHT(if_promotes, __VA_ARGS__)
#define ASTPORT_PROMOTED_SCALAR_LEFT(...) ASTPORT_SCALAR_LEFT(if_promotes, __VA_ARGS__)

// HIP's operators win over a template for any type. This follows such a template, once for each pair
// of operands that it is used with. `First` is its first template argument.
#define ASTPORT_OPERATOR(op, First, Left, Right)                                             \
  inline __host__ __device__ decltype(auto) ASTPORT_PREFERRED operator op(Left a, Right b) { \
    return operator op<First>(a, b);                                                         \
  }

#endif  // ASTPORT_OPERATORS_H
