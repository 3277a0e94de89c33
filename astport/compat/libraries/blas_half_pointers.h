// hipBLAS takes halves as unsigned short. Where a function is stored or passed on, no argument can be
// cast, so ASTPORT_TAKING_HALVES(hipblasHgemm) is a function that takes __half, as cuBLAS's does.
#ifndef ASTPORT_TAKING_HALVES_H
#define ASTPORT_TAKING_HALVES_H

struct __half;

namespace astport {

template <class Type>
struct with_halves {
  using type = Type;
};
template <>
struct with_halves<unsigned short> {
  using type = __half;
};
template <class Type>
struct with_halves<Type*> {
  using type = typename with_halves<Type>::type*;
};
template <class Type>
struct with_halves<const Type> {
  using type = const typename with_halves<Type>::type;
};

template <class Function, Function function>
struct taking_halves;

template <class Result, class... Parameters, Result (*function)(Parameters...)>
struct taking_halves<Result (*)(Parameters...), function> {
  static Result call(typename with_halves<Parameters>::type... arguments) {
    return function((Parameters)arguments...);
  }
};

}  // namespace astport

#define ASTPORT_TAKING_HALVES(function) (astport::taking_halves<decltype(&function), &function>::call)

#endif  // ASTPORT_TAKING_HALVES_H
