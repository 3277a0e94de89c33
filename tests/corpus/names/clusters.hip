#include <hip/hip_runtime.h>
#include "astport_compat/groups/cooperative_groups.h"

namespace cg = astport::cooperative_groups;

__global__ void __cluster_dims__(2, 1, 1) exchange(int* out) {  // expect: HIP_UNSUPPORTED
  cg::cluster_group cluster =  // expect: HIP_UNSUPPORTED
      cg::this_cluster();  // expect: HIP_UNSUPPORTED
  cluster.sync();
  *out = cluster.block_rank();
}
