#include <curand.h>

#ifdef CUDNN_VERSION
#error cuDNN is not included
#endif

#if !defined(CURAND_VERSION) || CURAND_VERSION < 10000
#error cuRAND is included
#endif
