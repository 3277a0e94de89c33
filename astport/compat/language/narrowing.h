// A narrowing conversion in braces, where the type that it goes to has no spelling that always holds.
#ifndef ASTPORT_NARROW_H
#define ASTPORT_NARROW_H

#include <type_traits>

namespace astport {

// Being constexpr, these functions serve both the host and the device.
template <class From>
struct narrowed {
  From value;

  // A half is the one class that it becomes. Any other may have a constructor that takes the value.
  template <class To, class = typename std::enable_if<
                          (std::is_scalar<To>::value || std::is_convertible<To, float>::value) &&
                          std::is_convertible<From, To>::value>::type>
  constexpr operator To() const {
    return static_cast<To>(value);
  }
};

template <class From>
constexpr narrowed<From> narrow(From value) {
  return {value};
}

}  // namespace astport

#endif  // ASTPORT_NARROW_H
