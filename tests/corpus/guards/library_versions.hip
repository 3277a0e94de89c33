#include <hip/hip_runtime.h>
#include <hiprand/hiprand.h>
#include "astport_compat/libraries/versions.h"

#ifdef MIOPEN_GUARD_MIOPEN_H_
#error cuDNN is not included
#endif

#if !defined(HIPRAND_H_) || ASTPORT_CURAND_VERSION < 10000
#error cuRAND is included
#endif
