// Before ROCm 7, each call that succeeds clears what hipGetLastError would report. ROCm 6.4 keeps it,
// as CUDA does, if this variable is set when the runtime starts.
#ifndef ASTPORT_LAST_ERROR_H
#define ASTPORT_LAST_ERROR_H

#include <hip/hip_version.h>

#if HIP_VERSION_MAJOR < 7 && !defined(_WIN32)
#include <stdlib.h>

#if !defined(__cplusplus) && defined(__STRICT_ANSI__)
int setenv(const char*, const char*, int);
#endif

__attribute__((constructor(101))) static void astport_keep_last_error(void) {
  setenv("DEBUG_HIP_7_PREVIEW", "1", 0);
}
#endif

#endif  // ASTPORT_LAST_ERROR_H
