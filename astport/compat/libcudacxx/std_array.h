// cuda::std::array in C++17, where the device cannot fill, swap or compare the C++ library's.
// Being constexpr, the functions here serve both the host and the device.
#ifndef ASTPORT_CUDA_STD_ARRAY_H
#define ASTPORT_CUDA_STD_ARRAY_H

#if __cplusplus == 201703L
#include <array>
#include <iterator>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace astport {
namespace cuda_std {

using namespace ::std;

// It cannot derive from the library's, since nested braces would then mean something else.
template <class Type, size_t Size>
struct array {
  Type elements[Size ? Size : 1];

  using value_type = Type;
  using size_type = size_t;
  using difference_type = ptrdiff_t;
  using reference = Type&;
  using const_reference = const Type&;
  using pointer = Type*;
  using const_pointer = const Type*;
  using iterator = Type*;
  using const_iterator = const Type*;

#define ASTPORT_ACCESSORS(Const)                                                             \
  constexpr Const Type* data() Const noexcept { return elements; }                           \
  constexpr Const Type* begin() Const noexcept { return elements; }                          \
  constexpr Const Type* end() Const noexcept { return elements + Size; }                     \
  constexpr auto rbegin() Const noexcept { return ::std::make_reverse_iterator(end()); }     \
  constexpr auto rend() Const noexcept { return ::std::make_reverse_iterator(begin()); }     \
  constexpr Const Type& operator[](size_t index) Const noexcept { return elements[index]; }  \
  constexpr Const Type& at(size_t index) Const { return elements[checked(index)]; }          \
  constexpr Const Type& front() Const noexcept { return elements[0]; }                       \
  constexpr Const Type& back() Const noexcept { return elements[Size - 1]; }
  ASTPORT_ACCESSORS()
  ASTPORT_ACCESSORS(const)
#undef ASTPORT_ACCESSORS

  constexpr const Type* cbegin() const noexcept { return begin(); }
  constexpr const Type* cend() const noexcept { return end(); }
  constexpr auto crbegin() const noexcept { return rbegin(); }
  constexpr auto crend() const noexcept { return rend(); }
  constexpr size_t size() const noexcept { return Size; }
  constexpr size_t max_size() const noexcept { return Size; }
  constexpr bool empty() const noexcept { return Size == 0; }

  constexpr void fill(const Type& value) {
    for (Type& each : *this) each = value;
  }
  constexpr void swap(array& other) {
    array kept = ::std::move(other);
    other = ::std::move(*this);
    *this = ::std::move(kept);
  }

  friend constexpr bool operator==(const array& a, const array& b) {
    size_t equal = 0;
    while (equal < Size && a[equal] == b[equal]) ++equal;
    return equal == Size;
  }
  friend constexpr bool operator<(const array& a, const array& b) {
    for (size_t i = 0; i < Size; ++i) {
      if (a[i] < b[i] || b[i] < a[i]) return a[i] < b[i];
    }
    return false;
  }
  friend constexpr bool operator!=(const array& a, const array& b) { return !(a == b); }
  friend constexpr bool operator>(const array& a, const array& b) { return b < a; }
  friend constexpr bool operator<=(const array& a, const array& b) { return !(b < a); }
  friend constexpr bool operator>=(const array& a, const array& b) { return !(a < b); }

 private:
  static constexpr size_t checked(size_t index) {
#if defined(__HIP_DEVICE_COMPILE__) || !defined(__cpp_exceptions)
    if (index >= Size) __builtin_trap();
#else
    if (index >= Size) throw out_of_range("array::at");
#endif
    return index;
  }
};

template <class Type, class... Rest>
array(Type, Rest...) -> array<Type, 1 + sizeof...(Rest)>;

template <class Function, class Array, size_t... Index>
constexpr decltype(auto) apply_to_elements(Function&& function, Array&& all, index_sequence<Index...>) {
  return ::std::forward<Function>(function)(::std::forward<Array>(all).elements[Index]...);
}

using ::std::apply;
using ::std::get;

#define ASTPORT_AS_TUPLE(Reference)                                                                        \
  template <size_t Index, class Type, size_t Size>                                                         \
  constexpr Type Reference get(array<Type, Size> Reference all) noexcept {                                 \
    return static_cast<Type Reference>(all.elements[Index]);                                               \
  }                                                                                                        \
  template <class Function, class Type, size_t Size>                                                       \
  constexpr decltype(auto) apply(Function&& function, array<Type, Size> Reference all) {                   \
    return apply_to_elements(::std::forward<Function>(function), static_cast<decltype(all)>(all),          \
                             make_index_sequence<Size>());                                                 \
  }
ASTPORT_AS_TUPLE(&)
ASTPORT_AS_TUPLE(const&)
ASTPORT_AS_TUPLE(&&)
#undef ASTPORT_AS_TUPLE

}  // namespace cuda_std
}  // namespace astport

namespace std {
template <class Type, size_t Size>
struct tuple_size<astport::cuda_std::array<Type, Size>> : integral_constant<size_t, Size> {};
template <size_t Index, class Type, size_t Size>
struct tuple_element<Index, astport::cuda_std::array<Type, Size>> : tuple_element<Index, array<Type, Size>> {};
}  // namespace std

#endif  // C++17
#endif  // ASTPORT_CUDA_STD_ARRAY_H
