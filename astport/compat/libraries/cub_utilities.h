// What code that uses CUB and Thrust takes from NVIDIA's releases, and ROCm's lack.
#ifndef ASTPORT_CUB_EXTRAS_H
#define ASTPORT_CUB_EXTRAS_H

#include <cstdlib>
#include <functional>
#include <type_traits>
#include <utility>

#define ASTPORT_CUB_DEBUG_EXIT(status) \
  if (HipcubDebug(status)) {           \
    std::exit(1);                      \
  }

namespace astport {

// Being constexpr, the functions here serve both the host and the device.
#define ASTPORT_CHOOSER(name, if_less, otherwise)                                            \
  template <class Type = void>                                                               \
  struct name {                                                                              \
    constexpr Type operator()(const Type& a, const Type& b) const { return a < b ? if_less : otherwise; } \
  };                                                                                         \
  template <>                                                                                \
  struct name<void> {                                                                        \
    template <class A, class B>                                                              \
    constexpr std::common_type_t<A, B> operator()(const A& a, const B& b) const {            \
      return a < b ? if_less : otherwise;                                                    \
    }                                                                                        \
  };
ASTPORT_CHOOSER(maximum, b, a)
ASTPORT_CHOOSER(minimum, a, b)
#undef ASTPORT_CHOOSER

template <class Result, class Function>
struct returning {
  mutable Function function;

  template <class... Arguments>
  constexpr Result operator()(Arguments&&... arguments) const {
    return function(std::forward<Arguments>(arguments)...);
  }
};

template <class Result, class Function>
constexpr returning<Result, std::decay_t<Function>> proclaim_return_type(Function&& function) {
  return {std::forward<Function>(function)};
}

}  // namespace astport

#endif  // ASTPORT_CUB_EXTRAS_H
