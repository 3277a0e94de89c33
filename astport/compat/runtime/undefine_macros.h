// HIP's headers leave macros with ordinary names defined. This gives the names back to the project.
#ifndef ASTPORT_LEAKED_MACROS_H
#define ASTPORT_LEAKED_MACROS_H

#ifdef __HIPCC__
#include <hip/hip_runtime.h>

#undef MASK1
#undef MASK2
#undef HW_ID
#undef HW_ID_CU_ID_OFFSET
#undef HW_ID_CU_ID_SIZE
#undef HW_ID_SE_ID_OFFSET
#undef HW_ID_SE_ID_SIZE
#undef XCC_ID
#undef GENERIC_GRID_LAUNCH
#undef USE_PEER_NON_UNIFIED
#endif

#endif  // ASTPORT_LEAKED_MACROS_H
