// libcu++'s cuda::atomic and cuda::atomic_ref, for types of 1, 2, 4 or 8 bytes.
#ifndef ASTPORT_CUDA_ATOMIC_H
#define ASTPORT_CUDA_ATOMIC_H

#include <atomic>

#include "../memory/ordered_atomics.h"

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
template <class Self, class Type, thread_scope Scope>
class operations {
 public:
  using value_type = Type;
  using difference_type = bits::either<std::is_pointer<Type>::value, std::ptrdiff_t, Type>;
  static constexpr bool is_always_lock_free = true;

#define ASTPORT_METHOD(Result, name, ...) \
  ASTPORT_FUNCTION Result name(__VA_ARGS__ memory_order order = memory_order_seq_cst) const volatile
  ASTPORT_METHOD(Type, load, ) { return atomics::load(place(), how(order)); }
  ASTPORT_METHOD(void, store, Type value, ) { atomics::store(place(), value, how(order)); }
  ASTPORT_METHOD(Type, exchange, Type value, ) { return atomics::exchange(place(), value, how(order)); }
  ASTPORT_METHOD(Type, fetch_min, Type value, ) { return atomics::fetch_min(place(), value, how(order)); }
  ASTPORT_METHOD(Type, fetch_max, Type value, ) { return atomics::fetch_max(place(), value, how(order)); }

  ASTPORT_METHOD(void, wait, Type old, ) {
    while (bits::of(load(order)) == bits::of(old)) pause();
  }

#define ASTPORT_FETCH(name, symbol, action)                                       \
  ASTPORT_METHOD(Type, name, difference_type value, ) { return action; }          \
  ASTPORT_FUNCTION Type operator symbol## = (difference_type value) const volatile { \
    return Type(name(value) symbol value);                                        \
  }
  ASTPORT_FETCH(fetch_add, +, add(place(), value, how(order)))
  ASTPORT_FETCH(fetch_sub, -, add(place(), opposite(value), how(order)))
  ASTPORT_FETCH(fetch_and, &, atomics::fetch_and(place(), value, how(order)))
  ASTPORT_FETCH(fetch_or, |, atomics::fetch_or(place(), value, how(order)))
  ASTPORT_FETCH(fetch_xor, ^, atomics::fetch_xor(place(), value, how(order)))
#undef ASTPORT_FETCH

  // A second order, for a failure, may follow. The stronger of the two serves both.
  template <class... Order>
  ASTPORT_FUNCTION bool compare_exchange_strong(Type& expected, Type desired,
                                                memory_order order = memory_order_seq_cst,
                                                Order... on_failure) const volatile {
    const memory_order orders[] = {order, on_failure...};
    const access either = how(order == memory_order_relaxed ? orders[sizeof...(Order)] : order);
    const Type seen = compare_and_swap(place(), expected, desired, either);
    const bool swapped = bits::of(seen) == bits::of(expected);
    if (!swapped) expected = seen;
    return swapped;
  }
  template <class... Order>
  ASTPORT_FUNCTION bool compare_exchange_weak(Type& expected, Type desired, Order... orders) const volatile {
    return compare_exchange_strong(expected, desired, orders...);
  }
#undef ASTPORT_METHOD

  ASTPORT_FUNCTION operator Type() const volatile { return load(); }
  ASTPORT_FUNCTION Type operator++() const volatile { return *this += 1; }
  ASTPORT_FUNCTION Type operator--() const volatile { return *this -= 1; }
  ASTPORT_FUNCTION Type operator++(int) const volatile { return fetch_add(1); }
  ASTPORT_FUNCTION Type operator--(int) const volatile { return fetch_sub(1); }
  ASTPORT_FUNCTION bool is_lock_free() const volatile { return true; }

  // A waiting thread polls, so there is nobody to wake.
  ASTPORT_FUNCTION void notify_one() const volatile {}
  ASTPORT_FUNCTION void notify_all() const volatile {}

 private:
  ASTPORT_FUNCTION Type* place() const volatile {
    return const_cast<Self*>(static_cast<const volatile Self*>(this))->address();
  }
  static ASTPORT_FUNCTION access how(memory_order order) { return {order != memory_order_relaxed, Scope}; }

  template <class Number>
  static ASTPORT_FUNCTION Number opposite(Number x) {
    return std::is_integral<Number>::value ? bits::cast<Number>(bits::word<Number>(0 - bits::of(x)))
                                           : Number(-x);
  }
  template <class Number>
  static ASTPORT_FUNCTION Type add(Number* address, Number value, access way) {
    return atomics::fetch_add(address, value, way);
  }
  template <class Element>
  static ASTPORT_FUNCTION Type add(Element** address, std::ptrdiff_t count, access way) {
    return bits::cast<Type>(atomics::fetch_add(as_word(address), bits::u64(count * sizeof(Element)), way));
  }
};

}  // namespace atomics

template <class Type, thread_scope Scope = thread_scope_system>
class atomic : public atomics::operations<atomic<Type, Scope>, Type, Scope> {
 public:
  atomic() = default;
  ASTPORT_FUNCTION constexpr atomic(Type initial) : held(initial) {}
  atomic(const atomic&) = delete;
  atomic& operator=(const atomic&) = delete;

  ASTPORT_FUNCTION Type operator=(Type value) volatile { return this->store(value), value; }
  ASTPORT_FUNCTION Type operator=(Type value) { return this->store(value), value; }
  ASTPORT_FUNCTION Type* address() { return &held; }

 private:
  alignas(sizeof(Type)) Type held;
};

template <class Type, thread_scope Scope = thread_scope_system>
class atomic_ref : public atomics::operations<atomic_ref<Type, Scope>, typename std::remove_cv<Type>::type, Scope> {
  using Value = typename std::remove_cv<Type>::type;

 public:
  static constexpr std::size_t required_alignment = sizeof(Type);

  ASTPORT_FUNCTION explicit atomic_ref(Type& object) : referred(const_cast<Value*>(&object)) {}
  atomic_ref(const atomic_ref&) = default;
  atomic_ref& operator=(const atomic_ref&) = delete;

  ASTPORT_FUNCTION Value operator=(Value value) const { return this->store(value), value; }
  ASTPORT_FUNCTION Value* address() const { return referred; }

 private:
  Value* referred;
};

}  // namespace astport

#endif  // ASTPORT_CUDA_ATOMIC_H
