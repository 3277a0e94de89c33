// Lets device code call the C library's functions through `std`, as nvcc does.
// A using-declaration takes only the overloads declared before it, and HIP's come after the standard headers'.
#ifndef ASTPORT_C_LIBRARY_H
#define ASTPORT_C_LIBRARY_H

#ifdef __HIPCC__
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstring>
#include <ctime>

namespace std {
using ::clock;
using ::memcpy;
using ::memset;
using ::printf;
}  // namespace std
#endif

#endif
