// After a using-directive, the stand-in's names need no qualifier.
#include <hip/hip_runtime.h>
#include "astport_compat/libcudacxx/std.h"

using namespace astport::cuda_std;

__global__ void count(astport::cuda_std::atomic<int>* total, astport::cuda_std::pair<int, int>* last) {
  *last = astport::cuda_std::pair<int, int>(total->fetch_add(1), 1);
}
