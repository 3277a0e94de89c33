#include <hip/hip_runtime.h>
#define NEXT(i) {1, i + 1}

struct Sum { int value = 0; };

__global__ void kernel(unsigned i) {
  // The argument is only a part of the value that narrows.
  const int pair[] = NEXT(i);  // expect: PARSE_ERROR
  // Through a reference, the lambda would get a copy.
  __shared__ Sum sum;  // expect: PARSE_ERROR
  [=] { sum.value = pair[1]; }();
}
