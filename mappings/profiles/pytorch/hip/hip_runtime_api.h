// A ROCm build of PyTorch names this header where a CUDA build names the one below.
#include <cuda_runtime_api.h>
