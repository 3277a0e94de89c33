// The operand of a cast whose types differ between instantiations or expansions.
//
// HIP cannot cast between half and bfloat16, or to bfloat16 from a 64-bit integer. For those types this
// converts as CUDA does. Any other operand is passed on as it is.
#ifndef ASTPORT_CAST_OPERAND_H
#define ASTPORT_CAST_OPERAND_H

#include <type_traits>

#include "bfloat16_conversions.h"

#ifdef __HIPCC__
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#endif

namespace astport {
namespace casts {

template <class To, class From, class = void>
struct operand {
  template <class Value>
  static ASTPORT_FUNCTION constexpr Value&& of(Value&& value) {
    return static_cast<Value&&>(value);
  }
};

#ifdef __HIPCC__
template <>
struct operand<__hip_bfloat16, __half> {
  static ASTPORT_FUNCTION float of(__half value) { return __half2float(value); }
};

template <>
struct operand<__half, __hip_bfloat16> {
  static ASTPORT_FUNCTION float of(__hip_bfloat16 value) { return __bfloat162float(value); }
};

template <class From>
struct operand<__hip_bfloat16, From, typename std::enable_if<std::is_integral<From>::value && sizeof(From) == 8>::type> {
  static ASTPORT_FUNCTION __hip_bfloat16 of(From value) {
    return std::is_signed<From>::value ? ll2bfloat16_rn(value) : ull2bfloat16_rn(value);
  }
};
#endif

}  // namespace casts

template <class To, class From>
ASTPORT_FUNCTION constexpr decltype(auto) cast_operand(From&& value) {
  using Operand = casts::operand<typename std::decay<To>::type, typename std::decay<From>::type>;
  return Operand::of(static_cast<From&&>(value));
}

}  // namespace astport

#endif  // ASTPORT_CAST_OPERAND_H
