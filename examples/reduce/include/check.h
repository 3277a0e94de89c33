#pragma once

#include <cstdio>
#include <cstdlib>

#include <cuda_runtime.h>

#define CHECK(call)                                          \
  do {                                                       \
    const cudaError_t status = (call);                       \
    if (status != cudaSuccess) {                             \
      fprintf(stderr, "%s\n", cudaGetErrorString(status));   \
      exit(1);                                               \
    }                                                        \
  } while (0)
