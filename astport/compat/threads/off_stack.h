// A local variable that is too large for the stack of an AMD GPU's thread. It lives in the device's heap.
#ifndef ASTPORT_OFF_STACK_H
#define ASTPORT_OFF_STACK_H

#ifdef __HIPCC__
#include <hip/hip_runtime.h>

#include <cstdlib>
#include <new>

namespace astport {

// A template's small instantiations stay on the stack.
template <class Type, bool IsLarge = (sizeof(Type) > 16384)>
struct off_stack {
  Type value;
  __host__ __device__ Type& get() { return value; }
};

template <class Type>
class off_stack<Type, true> {
  using holder = off_stack<Type, false>;

 public:
  __host__ __device__ off_stack() : memory_(malloc(sizeof(holder) + alignof(holder))) {
    if (!memory_) __builtin_trap();
    const size_t address = reinterpret_cast<size_t>(memory_);
    held_ = new (static_cast<char*>(memory_) + (0 - address) % alignof(holder)) holder;
  }
  off_stack(const off_stack&) = delete;
  __host__ __device__ ~off_stack() {
    held_->~holder();
    free(memory_);
  }
  __host__ __device__ Type& get() { return held_->value; }

 private:
  void* memory_;
  holder* held_;
};

}  // namespace astport

#define ASTPORT_OFF_STACK(name, ...)                 \
  ::astport::off_stack<__VA_ARGS__> astport_##name##_storage; \
  auto& name = astport_##name##_storage.get()
#else
#include <type_traits>
#define ASTPORT_OFF_STACK(name, ...) typename std::enable_if<true, __VA_ARGS__>::type name
#endif

#endif  // ASTPORT_OFF_STACK_H
