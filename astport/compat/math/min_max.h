// nvcc's min and max. HIP's take only int on the host, and turn mixed integers into doubles on the device.
//
// These join HIP's in the global namespace, so calls stay as they are. Each is a template, which gives way
// to a plain function of the project's own or of a later ROCm.
#ifndef ASTPORT_MIN_MAX_H
#define ASTPORT_MIN_MAX_H

#ifdef __HIPCC__

#include <type_traits>

#include "../language/preferred_overloads.h"

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

namespace astport {
namespace min_max {

template <class A, class B, class Sum = decltype(+std::declval<A>() + +std::declval<B>())>
using common = typename std::enable_if<std::is_arithmetic<Sum>::value, Sum>::type;

// The exact forms win over other templates, such as std's after `using namespace std`, as nvcc's do.
#define ASTPORT_EXACT(name, Type) \
  template <class = void>       \
  constexpr Type name(Type a, Type b) { \
    return name##_of(a, b);     \
  }
// Next to a number, a NaN is ignored, and -0 is below +0, as for fmin and fmax.
#define ASTPORT_MIN_MAX(name, beats)                                              \
  template <class Type>                                                           \
  constexpr Type name##_of(Type a, Type b) {                                      \
    return a beats b || b != b ? a : b;                                           \
  }                                                                               \
  constexpr float name##_of(float a, float b) { return __builtin_f##name##f(a, b); } \
  constexpr double name##_of(double a, double b) { return __builtin_f##name(a, b); } \
  template <class A, class B>                                                     \
  ASTPORT_PREFERRED constexpr common<A, B> name(A a, B b) {                       \
    return name##_of(static_cast<common<A, B>>(a), static_cast<common<A, B>>(b)); \
  }                                                                               \
  ASTPORT_EXACT(name, unsigned)                                                   \
  ASTPORT_EXACT(name, long)                                                       \
  ASTPORT_EXACT(name, unsigned long)                                              \
  ASTPORT_EXACT(name, long long)                                                  \
  ASTPORT_EXACT(name, unsigned long long)                                         \
  ASTPORT_EXACT(name, float)                                                      \
  ASTPORT_EXACT(name, double)
ASTPORT_MIN_MAX(min, <)
ASTPORT_MIN_MAX(max, >)
#undef ASTPORT_MIN_MAX
#undef ASTPORT_EXACT

}  // namespace min_max
}  // namespace astport

using astport::min_max::max;
using astport::min_max::min;

#pragma pop_macro("max")
#pragma pop_macro("min")

#endif  // __HIPCC__
#endif  // ASTPORT_MIN_MAX_H
