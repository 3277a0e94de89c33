// HIP's headers leave macros with ordinary names defined. This gives the names back to the project.
#ifndef ASTPORT_LEAKED_MACROS_H
#define ASTPORT_LEAKED_MACROS_H

#ifdef __HIPCC__
#include <hip/hip_runtime.h>

#undef MASK1
#undef MASK2
#undef HW_ID
#endif

#endif  // ASTPORT_LEAKED_MACROS_H
