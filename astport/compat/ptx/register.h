// What inline PTX becomes. Each instruction is a function named after it: bfe.u32 is astport::ptx::bfe_u32.
//
// A PTX register holds bits, and each instruction says how to read them. So a function takes any scalars,
// reads their bits as its own type, and gives a Register, whose bits can be assigned to any scalar.
#ifndef ASTPORT_PTX_REGISTER_H
#define ASTPORT_PTX_REGISTER_H

#include "../math/rounded_conversions.h"

#ifdef __HIPCC__

namespace astport {
namespace ptx {

using namespace bits;
using b8 = u8;
using b16 = u16;
using b32 = u32;
using b64 = u64;
using pred = bool;

template <class Type>
struct two {
  Type low, high;
};
using f16x2 = two<f16>;
using bf16x2 = two<bf16>;

class Register {
 public:
  Register() = default;

  // A signed integer keeps its sign in a wider register.
  template <class Type>
  ASTPORT_DEVICE_FUNCTION Register(Type value)
      : held(std::is_signed<Type>::value && std::is_integral<Type>::value ? u64(signed_word<Type>(of(value)))
                                                                    : of(value)) {}

  template <class Type, class = typename std::enable_if<sizeof(Type) <= 8>::type>
  ASTPORT_DEVICE_FUNCTION operator Type() const {
    return cast<Type>(word<Type>(std::is_same<Type, bool>::value ? held != 0 : held));
  }

 private:
  template <class Type>
  using signed_word = typename std::make_signed<word<Type>>::type;

  u64 held = 0;
};

// The results of an instruction that has several, and their destinations: `tie(x, y) = ld_v2_f32(p)`.
template <int Count>
struct Registers {
  Register at[Count];
};

template <class... Type>
ASTPORT_DEVICE_FUNCTION Registers<sizeof...(Type)> registers(Type... values) {
  return {{Register(values)...}};
}

template <class Assign>
struct Destinations {
  Assign assign;
  template <int Count>
  ASTPORT_DEVICE_FUNCTION void operator=(const Registers<Count>& results) {
    assign(results.at);
  }
};

template <class... Type>
ASTPORT_DEVICE_FUNCTION auto tie(Type&&... destinations) {
  const auto assign = [&](const Register* next) {
    const int in_order[] = {(static_cast<void>(destinations = *next++), 0)...};
    static_cast<void>(in_order);
  };
  return Destinations<decltype(assign)>{assign};
}

// Names an instruction. What follows the name is the function that carries it out.
#define ASTPORT_PTX(name, ...)                              \
  template <class... Operands>                              \
  ASTPORT_DEVICE_FUNCTION auto name(Operands... operands) { \
    return __VA_ARGS__(Register(operands)...);              \
  }
// Names name_T, for a template `name` in the namespace `op`.
#define ASTPORT_PTX_TYPED(name, Type) ASTPORT_PTX(name##_##Type, op::name<Type>)

// Each applies `each(name, Type)` to a family of types.
#define ASTPORT_PTX_BITS(each, name) each(name, b16) each(name, b32) each(name, b64)
#define ASTPORT_PTX_SIGNED(each, name) each(name, s16) each(name, s32) each(name, s64)
#define ASTPORT_PTX_UNSIGNED(each, name) each(name, u16) each(name, u32) each(name, u64)
#define ASTPORT_PTX_INTEGERS(each, name) \
  ASTPORT_PTX_SIGNED(each, name)         \
  ASTPORT_PTX_UNSIGNED(each, name)
#define ASTPORT_PTX_WORDS(each, name) each(name, s32) each(name, u32) each(name, s64) each(name, u64)
#define ASTPORT_PTX_NUMBERS(each, name) \
  ASTPORT_PTX_INTEGERS(each, name)      \
  each(name, f32) each(name, f64)
#define ASTPORT_PTX_SCALARS(each, name) \
  ASTPORT_PTX_NUMBERS(each, name)       \
  ASTPORT_PTX_BITS(each, name)

namespace op {

template <class Type>
ASTPORT_DEVICE_FUNCTION Register mov(Type a) {
  return a;
}

template <class Type>
ASTPORT_DEVICE_FUNCTION Register selp(Type a, Type b, bool first) {
  return first ? a : b;
}

// mov d, {a, b} and mov {a, b}, d. The first part is the lowest.
template <class Type, class... Parts>
ASTPORT_DEVICE_FUNCTION Register pack(Parts... parts) {
  const word<char[sizeof(Type) / sizeof...(Parts)]> all[] = {parts...};
  return cast<Type>(all);
}

template <class Type, int Count>
ASTPORT_DEVICE_FUNCTION Registers<Count> unpack(Type whole) {
  Registers<Count> parts;
  for (int i = 0; i < Count; ++i) parts.at[i] = word<char[sizeof(Type) / Count]>(whole >> i * width<Type> / Count);
  return parts;
}

// The float comparisons that end in u also hold where either value is a NaN.
#define ASTPORT_COMPARISON(name, test)                     \
  template <class Type>                                    \
  ASTPORT_DEVICE_FUNCTION Register setp_##name(Type a, Type b) { \
    const auto x = widen(a), y = widen(b);                 \
    return bool(test);                                     \
  }
ASTPORT_COMPARISON(eq, x == y)
ASTPORT_COMPARISON(ne, x < y || y < x)
ASTPORT_COMPARISON(lt, x < y)
ASTPORT_COMPARISON(le, x <= y)
ASTPORT_COMPARISON(gt, x > y)
ASTPORT_COMPARISON(ge, x >= y)
ASTPORT_COMPARISON(equ, !(x < y || x > y))
ASTPORT_COMPARISON(neu, x != y)
ASTPORT_COMPARISON(ltu, !(x >= y))
ASTPORT_COMPARISON(leu, !(x > y))
ASTPORT_COMPARISON(gtu, !(x <= y))
ASTPORT_COMPARISON(geu, !(x < y))
ASTPORT_COMPARISON(num, x == x && y == y)
ASTPORT_COMPARISON(nan, x != x || y != y)
#undef ASTPORT_COMPARISON

#define ASTPORT_LOGIC(name, result)                 \
  template <class Type>                             \
  ASTPORT_DEVICE_FUNCTION Register name(Type a, Type b) { \
    return Type(result);                            \
  }
ASTPORT_LOGIC(both, a & b)
ASTPORT_LOGIC(any, a | b)
ASTPORT_LOGIC(differ, a ^ b)
#undef ASTPORT_LOGIC

template <class Type>
ASTPORT_DEVICE_FUNCTION Register invert(Type a) {
  return differ<Type>(a, Type(-1));
}

}  // namespace op

ASTPORT_PTX_SCALARS(ASTPORT_PTX_TYPED, mov)
ASTPORT_PTX_TYPED(mov, pred)
ASTPORT_PTX_SCALARS(ASTPORT_PTX_TYPED, selp)
ASTPORT_PTX_BITS(ASTPORT_PTX_TYPED, pack)

#define ASTPORT_UNPACK(count, Type) ASTPORT_PTX(unpack##count##_##Type, op::unpack<Type, count>)
ASTPORT_PTX_BITS(ASTPORT_UNPACK, 2)
ASTPORT_UNPACK(4, b32)
ASTPORT_UNPACK(4, b64)
#undef ASTPORT_UNPACK

#define ASTPORT_LOGIC(unused, Type)   \
  ASTPORT_PTX(and_##Type, op::both<Type>) \
  ASTPORT_PTX(or_##Type, op::any<Type>) \
  ASTPORT_PTX(xor_##Type, op::differ<Type>) \
  ASTPORT_PTX(not_##Type, op::invert<Type>)
ASTPORT_PTX_BITS(ASTPORT_LOGIC, )
ASTPORT_LOGIC(, pred)
#undef ASTPORT_LOGIC

#define ASTPORT_OF_FLOATS(name) \
  ASTPORT_PTX_TYPED(name, f16)  \
  ASTPORT_PTX_TYPED(name, bf16) \
  ASTPORT_PTX_TYPED(name, f32)  \
  ASTPORT_PTX_TYPED(name, f64)
#define ASTPORT_COMPARISON(name)                \
  ASTPORT_PTX_INTEGERS(ASTPORT_PTX_TYPED, name) \
  ASTPORT_PTX_BITS(ASTPORT_PTX_TYPED, name)     \
  ASTPORT_OF_FLOATS(name)                       \
  ASTPORT_OF_FLOATS(name##u)
ASTPORT_COMPARISON(setp_eq)
ASTPORT_COMPARISON(setp_ne)
ASTPORT_COMPARISON(setp_lt)
ASTPORT_COMPARISON(setp_le)
ASTPORT_COMPARISON(setp_gt)
ASTPORT_COMPARISON(setp_ge)
ASTPORT_OF_FLOATS(setp_num)
ASTPORT_OF_FLOATS(setp_nan)
#undef ASTPORT_COMPARISON
#undef ASTPORT_OF_FLOATS

// The thread's index within its block, counted along x first.
ASTPORT_DEVICE_FUNCTION unsigned thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

}  // namespace ptx
}  // namespace astport

#endif  // __HIPCC__
#endif  // ASTPORT_PTX_REGISTER_H
