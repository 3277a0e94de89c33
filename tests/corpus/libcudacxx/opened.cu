// After a using-directive, the stand-in's names need no qualifier.
#include <cuda/std/atomic>
#include <cuda/std/utility>

using namespace cuda::std;

__global__ void count(atomic<int>* total, pair<int, int>* last) {
  *last = pair<int, int>(total->fetch_add(1), 1);
}
