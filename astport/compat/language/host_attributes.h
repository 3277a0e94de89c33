// CUDA's headers give these to a host compiler too. HIP's give them only to a compilation as HIP.
#ifndef ASTPORT_HOST_ATTRIBUTES_H
#define ASTPORT_HOST_ATTRIBUTES_H

#ifndef __HIPCC__
#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif
#ifndef __managed__
#define __managed__
#endif
#endif

#endif  // ASTPORT_HOST_ATTRIBUTES_H
