#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void __cluster_dims__(2, 1, 1) exchange(int* out) {  // expect: HIP_UNSUPPORTED
  cg::cluster_group cluster =  // expect: HIP_UNSUPPORTED
      cg::this_cluster();  // expect: HIP_UNSUPPORTED
  cluster.sync();
  *out = cluster.block_rank();
}
