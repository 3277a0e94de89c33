// Lets a project overload max, pow and other functions of two numbers for half and bfloat16.
//
// clang's templates of those names ask which built-in type an argument becomes. For these types the
// question is ambiguous, which is an error even where another overload would win.
#ifndef ASTPORT_HALF_IS_NO_NUMBER_H
#define ASTPORT_HALF_IS_NO_NUMBER_H

#ifdef __CLANG_HIP_CMATH_H__

struct __half;
struct __hip_bfloat16;

namespace __hip {
template <>
struct __numeric_type<__half> {
  static const bool value = false;
};
template <>
struct __numeric_type<__hip_bfloat16> {
  static const bool value = false;
};
}  // namespace __hip

#endif
#endif  // ASTPORT_HALF_IS_NO_NUMBER_H
