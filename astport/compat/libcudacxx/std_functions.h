// The functions of cuda::std that the C++ library has only from C++20 or C++23 on, or only then as constexpr.
// Being constexpr, they serve both the host and the device.
#ifndef ASTPORT_CUDA_STD_FUNCTIONS_H
#define ASTPORT_CUDA_STD_FUNCTIONS_H

#include <cstddef>
#include <functional>
#include <iterator>
#include <type_traits>
#include <utility>

namespace astport {
namespace cuda_std {

using namespace ::std;

#if __cplusplus < 202002L

template <class Input, class Type, class Op = plus<>>
constexpr Type accumulate(Input first, Input last, Type sum, Op op = {}) {
  for (; first != last; ++first) sum = op(::std::move(sum), *first);
  return sum;
}

template <class Input, class Type = typename iterator_traits<Input>::value_type, class Op = plus<>>
constexpr Type reduce(Input first, Input last, Type sum = {}, Op op = {}) {
  return cuda_std::accumulate(first, last, ::std::move(sum), op);
}

template <class Left, class Right, class Type, class Add = plus<>, class Multiply = multiplies<>>
constexpr Type inner_product(Left first, Left last, Right other, Type sum, Add add = {}, Multiply multiply = {}) {
  for (; first != last; ++first, (void)++other) sum = add(::std::move(sum), multiply(*first, *other));
  return sum;
}

template <class Output, class Type>
constexpr void iota(Output first, Output last, Type value) {
  for (; first != last; ++first, (void)++value) *first = value;
}

struct identity {
  using is_transparent = void;
  template <class Type>
  constexpr Type&& operator()(Type&& value) const noexcept {
    return ::std::forward<Type>(value);
  }
};

template <class Range>
constexpr ptrdiff_t ssize(const Range& range) {
  return range.size();
}
template <class Type, ptrdiff_t Size>
constexpr ptrdiff_t ssize(const Type (&)[Size]) {
  return Size;
}

// 128 bits hold every value of both operands, whatever their signs.
#define ASTPORT_COMPARE(name, symbol)          \
  template <class A, class B>                  \
  constexpr bool name(A a, B b) noexcept {     \
    return __int128(a) symbol __int128(b);     \
  }
ASTPORT_COMPARE(cmp_equal, ==)
ASTPORT_COMPARE(cmp_not_equal, !=)
ASTPORT_COMPARE(cmp_less, <)
ASTPORT_COMPARE(cmp_greater, >)
ASTPORT_COMPARE(cmp_less_equal, <=)
ASTPORT_COMPARE(cmp_greater_equal, >=)
#undef ASTPORT_COMPARE

#endif  // before C++20

#if __cplusplus <= 202002L

template <class Enum>
constexpr underlying_type_t<Enum> to_underlying(Enum value) noexcept {
  return static_cast<underlying_type_t<Enum>>(value);
}

template <class Integer>
constexpr Integer byteswap(Integer value) noexcept {
  static_assert(sizeof(Integer) <= 8, "at most 64 bits");
  return Integer(__builtin_bswap64(value) >> (64 - 8 * sizeof(Integer)));
}

#endif  // before C++23

}  // namespace cuda_std
}  // namespace astport

#endif  // ASTPORT_CUDA_STD_FUNCTIONS_H
