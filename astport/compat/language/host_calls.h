// Calls of host functions in code that is compiled for both sides.
//
// nvcc takes such a call for unreachable on the device, and clang rejects it. Here it traps.
#ifndef ASTPORT_HOST_CALLS_H
#define ASTPORT_HOST_CALLS_H

#ifdef __HIP_DEVICE_COMPILE__

namespace astport {
template <class Call>
__attribute__((host, device)) auto trap_in_place_of(Call call) -> decltype(call()) {
  __builtin_trap();
}

// Like a `throw`, it suits the other operand of any conditional.
struct any_operand {
  template <class Type>
  __attribute__((host, device)) operator Type&() const {
    __builtin_trap();
  }
};
__attribute__((host, device)) inline any_operand trap_in_place_of_throw() { __builtin_trap(); }
}  // namespace astport

// The lambda is never called. It gives the call's type, and makes a lambda around it capture what the host's does.
#define ASTPORT_HOST_ONLY(...) \
  astport::trap_in_place_of([&]() __attribute__((host))->decltype(auto) { return __VA_ARGS__; })
#define ASTPORT_HOST_THROW(...) astport::trap_in_place_of_throw()
#define ASTPORT_BY_SIDE(on_host, on_device) on_device

#else

#define ASTPORT_HOST_ONLY(...) __VA_ARGS__
#define ASTPORT_HOST_THROW(...) __VA_ARGS__
#define ASTPORT_BY_SIDE(on_host, on_device) on_host

#endif  // __HIP_DEVICE_COMPILE__
#endif  // ASTPORT_HOST_CALLS_H
