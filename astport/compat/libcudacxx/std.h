// libcu++'s namespace cuda::std. It is the C++ library, whose constexpr parts work on the device too,
// with atomics for the device and the parts of C++20 that libcu++ offers to earlier code.
#ifndef ASTPORT_CUDA_STD_H
#define ASTPORT_CUDA_STD_H

#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iterator>
#include <numeric>
#include <ratio>
#include <tuple>
#include <utility>
#if __cplusplus >= 201703L
#include <optional>
#include <variant>
#endif
#if __cplusplus >= 202002L
#include <bit>
#include <concepts>
#include <numbers>
#include <span>
#endif

#include "atomic.h"
#include "std_array.h"
#include "std_functions.h"

namespace astport {
namespace cuda_std {

// What is declared below hides the library's own.
using namespace ::std;

using astport::atomic;
using astport::atomic_ref;
using astport::atomic_signal_fence;
using astport::atomic_thread_fence;
using atomic_bool = atomic<bool>;
using atomic_int = atomic<int>;
using atomic_uint = atomic<unsigned>;
using atomic_llong = atomic<long long>;
using atomic_ullong = atomic<unsigned long long>;
using atomic_int32_t = atomic<::std::int32_t>;
using atomic_uint32_t = atomic<::std::uint32_t>;
using atomic_int64_t = atomic<::std::int64_t>;
using atomic_uint64_t = atomic<::std::uint64_t>;
using atomic_size_t = atomic<::std::size_t>;

// The functions in the style of C, each with and without orders.
#define ASTPORT_AS_METHOD(name, method)                                                      \
  template <class Atomic, class... Rest>                                                     \
  ASTPORT_FUNCTION auto name(Atomic* object, Rest... rest) -> decltype(object->method(rest...)) { \
    return object->method(rest...);                                                          \
  }
#define ASTPORT_AS_FUNCTIONS(method) \
  ASTPORT_AS_METHOD(atomic_##method, method) ASTPORT_AS_METHOD(atomic_##method##_explicit, method)
ASTPORT_AS_FUNCTIONS(load)
ASTPORT_AS_FUNCTIONS(store)
ASTPORT_AS_FUNCTIONS(exchange)
ASTPORT_AS_FUNCTIONS(fetch_add)
ASTPORT_AS_FUNCTIONS(fetch_sub)
ASTPORT_AS_FUNCTIONS(fetch_and)
ASTPORT_AS_FUNCTIONS(fetch_or)
ASTPORT_AS_FUNCTIONS(fetch_xor)
#undef ASTPORT_AS_FUNCTIONS
#undef ASTPORT_AS_METHOD

class atomic_flag {
 public:
  atomic_flag() = default;
  ASTPORT_FUNCTION constexpr atomic_flag(bool set) : flag(set) {}
  ASTPORT_FUNCTION bool test(memory_order order = memory_order_seq_cst) const { return flag.load(order); }
  ASTPORT_FUNCTION bool test_and_set(memory_order order = memory_order_seq_cst) {
    return flag.exchange(1, order);
  }
  ASTPORT_FUNCTION void clear(memory_order order = memory_order_seq_cst) { flag.store(0, order); }
  ASTPORT_FUNCTION void wait(bool old, memory_order order = memory_order_seq_cst) const { flag.wait(old, order); }
  ASTPORT_FUNCTION void notify_one() const {}
  ASTPORT_FUNCTION void notify_all() const {}

 private:
  atomic<unsigned> flag;
};

#if __cplusplus < 202002L
#define ASTPORT_CONSTEXPR ASTPORT_FUNCTION constexpr

template <class Type>
struct type_identity {
  using type = Type;
};
template <class Type>
using type_identity_t = Type;
template <class Type>
using remove_cvref_t = remove_cv_t<remove_reference_t<Type>>;

template <class Type>
ASTPORT_CONSTEXPR void swap(Type& a, type_identity_t<Type>& b) {
  Type kept = ::std::move(a);
  a = ::std::move(b);
  b = ::std::move(kept);
}
template <class Type, size_t Size>
ASTPORT_CONSTEXPR void swap(Type (&a)[Size], Type (&b)[Size]) {
  for (size_t i = 0; i < Size; ++i) cuda_std::swap(a[i], b[i]);
}
template <class Type, class U = Type>
ASTPORT_CONSTEXPR Type exchange(Type& place, U&& value) {
  Type old = ::std::move(place);
  place = ::std::forward<U>(value);
  return old;
}

// Before C++20 the library's pair and tuple cannot be assigned to on the device.
template <class A, class B>
struct pair : ::std::pair<A, B> {
  pair() = default;
  pair(const pair&) = default;
  template <class X = A, class Y = B>
  ASTPORT_CONSTEXPR pair(X&& x, Y&& y) : ::std::pair<A, B>(::std::forward<X>(x), ::std::forward<Y>(y)) {}
  template <class X, class Y>
  ASTPORT_CONSTEXPR pair(const ::std::pair<X, Y>& other) : ::std::pair<A, B>(other) {}
  ASTPORT_CONSTEXPR pair& operator=(const pair& other) {
    this->first = other.first;
    this->second = other.second;
    return *this;
  }
  ASTPORT_CONSTEXPR void swap(pair& other) { cuda_std::swap(*this, other); }
};

template <class... Type>
struct tuple : ::std::tuple<Type...> {
  tuple() = default;
  tuple(const tuple&) = default;
  template <class... Values, class = enable_if_t<is_constructible<::std::tuple<Type...>, Values...>::value>>
  ASTPORT_CONSTEXPR tuple(Values&&... values) : ::std::tuple<Type...>(::std::forward<Values>(values)...) {}
  ASTPORT_CONSTEXPR tuple& operator=(const tuple& other) { return assign(other, index_sequence_for<Type...>()); }
  template <class Other, class = enable_if_t<tuple_size<Other>::value == sizeof...(Type)>>
  ASTPORT_CONSTEXPR tuple& operator=(const Other& other) {
    return assign(other, index_sequence_for<Type...>());
  }

 private:
  template <class Other, size_t... Index>
  ASTPORT_CONSTEXPR tuple& assign(const Other& other, index_sequence<Index...>) {
    const int in_order[] = {0,
                            (static_cast<void>(::std::get<Index>(*this) = ::std::get<Index>(other)), 0)...};
    return static_cast<void>(in_order), *this;
  }
};

#if __cplusplus >= 201703L && defined(__HIPCC__)
template <class A, class B>
__host__ __device__ pair(A, B) -> pair<A, B>;
template <class... Type>
__host__ __device__ tuple(Type...) -> tuple<Type...>;
#endif

template <class A, class B>
ASTPORT_CONSTEXPR pair<A, B> make_pair(A first, B second) {
  return {first, second};
}
template <class... Type>
ASTPORT_CONSTEXPR tuple<Type...> make_tuple(Type... values) {
  return tuple<Type...>(values...);
}
template <class... Type>
ASTPORT_CONSTEXPR tuple<Type&...> tie(Type&... places) {
  return tuple<Type&...>(places...);
}

template <class... Type>
ASTPORT_CONSTEXPR tuple<Type...> own_tuple(const ::std::tuple<Type...>& values) {
  return values;
}
template <class... Type>
ASTPORT_CONSTEXPR const ::std::tuple<Type...>& library_tuple(const ::std::tuple<Type...>& values) {
  return values;
}
template <class A, class B>
ASTPORT_CONSTEXPR const ::std::pair<A, B>& library_tuple(const ::std::pair<A, B>& values) {
  return values;
}
template <class... Tuple>
ASTPORT_CONSTEXPR auto tuple_cat(const Tuple&... tuples) {
  return own_tuple(::std::tuple_cat(library_tuple(tuples)...));
}

template <class To, class From>
ASTPORT_FUNCTION To bit_cast(const From& from) {
  return bits::cast<To>(from);
}

#define ASTPORT_OF_BITS(Result, name, result) \
  template <class Type>                       \
  ASTPORT_CONSTEXPR Result name(Type x) {     \
    return result;                            \
  }
ASTPORT_OF_BITS(int, popcount, __builtin_popcountll(x))
ASTPORT_OF_BITS(int, bit_width, x ? 64 - __builtin_clzll(x) : 0)
ASTPORT_OF_BITS(int, countl_zero, bits::width<Type> - bit_width(x))
ASTPORT_OF_BITS(int, countr_zero, x ? __builtin_ctzll(x) : bits::width<Type>)
ASTPORT_OF_BITS(int, countl_one, countl_zero(Type(~x)))
ASTPORT_OF_BITS(int, countr_one, countr_zero(Type(~x)))
ASTPORT_OF_BITS(bool, has_single_bit, popcount(x) == 1)
ASTPORT_OF_BITS(Type, bit_floor, x ? Type(1) << (bit_width(x) - 1) : 0)
ASTPORT_OF_BITS(Type, bit_ceil, x > 1 ? Type(1) << bit_width(Type(x - 1)) : 1)
#undef ASTPORT_OF_BITS

template <class Type>
ASTPORT_CONSTEXPR Type rotl(Type x, int count) {
  return Type(x << unsigned(count) % bits::width<Type> | x >> -unsigned(count) % bits::width<Type>);
}
template <class Type>
ASTPORT_CONSTEXPR Type rotr(Type x, int count) {
  return rotl(x, -count);
}

constexpr size_t dynamic_extent = size_t(-1);

// A fixed extent is accepted, but the size is always kept at run time.
template <class Type, size_t Extent = dynamic_extent>
class span {
 public:
  using element_type = Type;
  using value_type = remove_cv_t<Type>;
  using size_type = size_t;
  using pointer = Type*;
  using reference = Type&;
  using iterator = Type*;
  static constexpr size_t extent = Extent;

  span() = default;
  ASTPORT_CONSTEXPR span(Type* first, size_t size) : start(first), count(size) {}
  template <class End, class = enable_if_t<is_pointer<End>::value>>
  ASTPORT_CONSTEXPR span(Type* first, End last) : span(first, size_t(last - first)) {}
  template <size_t Size>
  ASTPORT_CONSTEXPR span(Type (&all)[Size]) : span(all, Size) {}
  template <class Range, class = enable_if_t<is_convertible<decltype(declval<Range&>().data()), Type*>::value>>
  ASTPORT_CONSTEXPR span(Range&& all) : span(all.data(), all.size()) {}

  ASTPORT_CONSTEXPR Type* data() const { return start; }
  ASTPORT_CONSTEXPR size_t size() const { return count; }
  ASTPORT_CONSTEXPR size_t size_bytes() const { return count * sizeof(Type); }
  ASTPORT_CONSTEXPR bool empty() const { return count == 0; }
  ASTPORT_CONSTEXPR Type* begin() const { return start; }
  ASTPORT_CONSTEXPR Type* end() const { return start + count; }
  ASTPORT_CONSTEXPR Type& operator[](size_t index) const { return start[index]; }
  ASTPORT_CONSTEXPR Type& front() const { return start[0]; }
  ASTPORT_CONSTEXPR Type& back() const { return start[count - 1]; }
  ASTPORT_CONSTEXPR span<Type> first(size_t size) const { return subspan(0, size); }
  ASTPORT_CONSTEXPR span<Type> last(size_t size) const { return subspan(count - size); }
  template <size_t Size>
  ASTPORT_CONSTEXPR span<Type, Size> first() const {
    return first(Size);
  }
  template <size_t Size>
  ASTPORT_CONSTEXPR span<Type, Size> last() const {
    return last(Size);
  }
  template <size_t Offset, size_t Size = dynamic_extent>
  ASTPORT_CONSTEXPR span<Type, Size> subspan() const {
    return subspan(Offset, Size);
  }
  ASTPORT_CONSTEXPR span<Type> subspan(size_t offset, size_t size = dynamic_extent) const {
    return {start + offset, size == dynamic_extent ? count - offset : size};
  }

 private:
  Type* start = nullptr;
  size_t count = 0;
};

#undef ASTPORT_CONSTEXPR
#endif  // before C++20

}  // namespace cuda_std

template <class A, class B>
ASTPORT_FUNCTION constexpr std::common_type_t<A, B> ceil_div(A a, B b) {
  return a / b + (a % b != 0);
}

}  // namespace astport

#if __cplusplus < 202002L
namespace std {
template <class... Type>
struct tuple_size<astport::cuda_std::tuple<Type...>> : tuple_size<tuple<Type...>> {};
template <size_t Index, class... Type>
struct tuple_element<Index, astport::cuda_std::tuple<Type...>> : tuple_element<Index, tuple<Type...>> {};
template <class A, class B>
struct tuple_size<astport::cuda_std::pair<A, B>> : tuple_size<pair<A, B>> {};
template <size_t Index, class A, class B>
struct tuple_element<Index, astport::cuda_std::pair<A, B>> : tuple_element<Index, pair<A, B>> {};
}  // namespace std
#endif

#endif  // ASTPORT_CUDA_STD_H
