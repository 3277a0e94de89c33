// libcu++'s cuda::atomic and cuda::atomic_ref, for types of 1, 2, 4 or 8 bytes.
#ifndef ASTPORT_CUDA_ATOMIC_H
#define ASTPORT_CUDA_ATOMIC_H

#include <atomic>

#include "memory_model.h"

namespace astport {

using std::memory_order;
using std::memory_order_acq_rel;
using std::memory_order_acquire;
using std::memory_order_consume;
using std::memory_order_relaxed;
using std::memory_order_release;
using std::memory_order_seq_cst;

ASTPORT_FUNCTION void atomic_thread_fence(memory_order order, thread_scope scope = thread_scope_system) {
  if (order != memory_order_relaxed) atomics::fence(scope);
}

ASTPORT_FUNCTION void atomic_signal_fence(memory_order) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

namespace atomics {

// What atomic and atomic_ref have in common. `Self` says where the value is.
template <class Self, class T, thread_scope Scope>
class operations {
 public:
  using value_type = T;
  using difference_type = bits::either<std::is_pointer<T>::value, std::ptrdiff_t, T>;
  static constexpr bool is_always_lock_free = true;

#define ASTPORT_METHOD(Result, name, ...) \
  ASTPORT_FUNCTION Result name(__VA_ARGS__ memory_order order = memory_order_seq_cst) const volatile
  ASTPORT_METHOD(T, load, ) { return atomics::load(place(), how(order)); }
  ASTPORT_METHOD(void, store, T value, ) { atomics::store(place(), value, how(order)); }
  ASTPORT_METHOD(T, exchange, T value, ) { return atomics::exchange(place(), value, how(order)); }
  ASTPORT_METHOD(T, fetch_min, T value, ) { return atomics::fetch_min(place(), value, how(order)); }
  ASTPORT_METHOD(T, fetch_max, T value, ) { return atomics::fetch_max(place(), value, how(order)); }

  ASTPORT_METHOD(void, wait, T old, ) {
    while (bits::of(load(order)) == bits::of(old)) pause();
  }

#define ASTPORT_FETCH(name, symbol, action)                                       \
  ASTPORT_METHOD(T, name, difference_type value, ) { return action; }             \
  ASTPORT_FUNCTION T operator symbol## = (difference_type value) const volatile { \
    return T(name(value) symbol value);                                           \
  }
  ASTPORT_FETCH(fetch_add, +, add(place(), value, how(order)))
  ASTPORT_FETCH(fetch_sub, -, add(place(), opposite(value), how(order)))
  ASTPORT_FETCH(fetch_and, &, atomics::fetch_and(place(), value, how(order)))
  ASTPORT_FETCH(fetch_or, |, atomics::fetch_or(place(), value, how(order)))
  ASTPORT_FETCH(fetch_xor, ^, atomics::fetch_xor(place(), value, how(order)))
#undef ASTPORT_FETCH

  // A second order, for a failure, may follow. The stronger of the two serves both.
  template <class... Order>
  ASTPORT_FUNCTION bool compare_exchange_strong(T& expected, T desired,
                                                memory_order order = memory_order_seq_cst,
                                                Order... on_failure) const volatile {
    const memory_order orders[] = {order, on_failure...};
    const access either = how(order == memory_order_relaxed ? orders[sizeof...(Order)] : order);
    const T seen = compare_and_swap(place(), expected, desired, either);
    const bool swapped = bits::of(seen) == bits::of(expected);
    if (!swapped) expected = seen;
    return swapped;
  }
  template <class... Order>
  ASTPORT_FUNCTION bool compare_exchange_weak(T& expected, T desired, Order... orders) const volatile {
    return compare_exchange_strong(expected, desired, orders...);
  }
#undef ASTPORT_METHOD

  ASTPORT_FUNCTION operator T() const volatile { return load(); }
  ASTPORT_FUNCTION T operator++() const volatile { return *this += 1; }
  ASTPORT_FUNCTION T operator--() const volatile { return *this -= 1; }
  ASTPORT_FUNCTION T operator++(int) const volatile { return fetch_add(1); }
  ASTPORT_FUNCTION T operator--(int) const volatile { return fetch_sub(1); }
  ASTPORT_FUNCTION bool is_lock_free() const volatile { return true; }

  // A waiting thread polls, so there is nobody to wake.
  ASTPORT_FUNCTION void notify_one() const volatile {}
  ASTPORT_FUNCTION void notify_all() const volatile {}

 private:
  ASTPORT_FUNCTION T* place() const volatile {
    return const_cast<Self*>(static_cast<const volatile Self*>(this))->address();
  }
  static ASTPORT_FUNCTION access how(memory_order order) { return {order != memory_order_relaxed, Scope}; }

  template <class Number>
  static ASTPORT_FUNCTION Number opposite(Number x) {
    return std::is_integral<Number>::value ? bits::cast<Number>(bits::word<Number>(0 - bits::of(x)))
                                           : Number(-x);
  }
  template <class Number>
  static ASTPORT_FUNCTION T add(Number* address, Number value, access way) {
    return atomics::fetch_add(address, value, way);
  }
  template <class Element>
  static ASTPORT_FUNCTION T add(Element** address, std::ptrdiff_t count, access way) {
    return bits::cast<T>(atomics::fetch_add(as_word(address), bits::u64(count * sizeof(Element)), way));
  }
};

}  // namespace atomics

template <class T, thread_scope Scope = thread_scope_system>
class atomic : public atomics::operations<atomic<T, Scope>, T, Scope> {
 public:
  atomic() = default;
  ASTPORT_FUNCTION constexpr atomic(T initial) : held(initial) {}
  atomic(const atomic&) = delete;
  atomic& operator=(const atomic&) = delete;

  ASTPORT_FUNCTION T operator=(T value) volatile { return this->store(value), value; }
  ASTPORT_FUNCTION T operator=(T value) { return this->store(value), value; }
  ASTPORT_FUNCTION T* address() { return &held; }

 private:
  alignas(sizeof(T)) T held;
};

template <class T, thread_scope Scope = thread_scope_system>
class atomic_ref : public atomics::operations<atomic_ref<T, Scope>, typename std::remove_cv<T>::type, Scope> {
  using Value = typename std::remove_cv<T>::type;

 public:
  static constexpr std::size_t required_alignment = sizeof(T);

  ASTPORT_FUNCTION explicit atomic_ref(T& object) : referred(const_cast<Value*>(&object)) {}
  atomic_ref(const atomic_ref&) = default;
  atomic_ref& operator=(const atomic_ref&) = delete;

  ASTPORT_FUNCTION Value operator=(Value value) const { return this->store(value), value; }
  ASTPORT_FUNCTION Value* address() const { return referred; }

 private:
  Value* referred;
};

}  // namespace astport

#endif  // ASTPORT_CUDA_ATOMIC_H
