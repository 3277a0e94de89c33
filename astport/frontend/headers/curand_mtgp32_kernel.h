// clang's wrapper includes this part of cuRAND into every unit, whether it is installed or not.
#if !defined(ASTPORT_IN_PRELUDE) && __has_include_next(<curand_mtgp32_kernel.h>)
#include_next <curand_mtgp32_kernel.h>
#endif
