#include <hip/hip_runtime.h>
#include "astport_compat/language/host_calls.h"
#define NEXT(i) {1, i + 1}

struct OnHost { int operator()() const; };
int report();

// Another instantiation may call a device function here.
template <class Body>
__host__ __device__ int apply(Body body) { return body() + ASTPORT_HOST_ONLY(report()); }  // expect: PARSE_ERROR

__global__ void kernel(unsigned i) {
  // The argument is only a part of the value that narrows.
  const int pair[] = NEXT(i);  // expect: PARSE_ERROR
}

__global__ void other(OnHost body) { apply(body); }
