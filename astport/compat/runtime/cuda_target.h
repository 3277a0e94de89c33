// The CUDA target that the source was written for, so that its #if tests choose as they did under nvcc.
// Defining __CUDA_ARCH__ itself would mislead rocThrust and other libraries.
#ifndef ASTPORT_CUDA_TARGET_H
#define ASTPORT_CUDA_TARGET_H

// The compile commands' highest architecture. A unit that had another gets it with -D.
#ifndef ASTPORT_CUDA_SM
#define ASTPORT_CUDA_SM 800
#endif

#ifndef ASTPORT_CUDA_VERSION
#define ASTPORT_CUDA_VERSION 12000
#endif

#ifdef __HIP_DEVICE_COMPILE__
#define ASTPORT_CUDA_ARCH ASTPORT_CUDA_SM
#else
#define ASTPORT_CUDA_ARCH 0
#endif

#ifdef __HIPCC__
#define ASTPORT_CUDA_ARCH_LIST ASTPORT_CUDA_SM
#define ASTPORT_NVCC_MAJOR (ASTPORT_CUDA_VERSION / 1000)
#define ASTPORT_NVCC_MINOR (ASTPORT_CUDA_VERSION % 1000 / 10)
#define ASTPORT_NVCC_BUILD 0
// For the host's version of a device function. clang wants kernels to be valid in its host pass too.
#define ASTPORT_HOST_DEVICE __attribute__((host, device))
#else
#define ASTPORT_HOST_DEVICE
#endif

#endif
