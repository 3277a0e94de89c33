inline __device__ T first(T value) { return __shfl_sync(~0u, value, 0, B); }
