// The forms of runtime and driver calls, and their arguments, that CUDA has and HIP lacks.
#ifndef ASTPORT_RUNTIME_OVERLOADS_H
#define ASTPORT_RUNTIME_OVERLOADS_H

#include <hip/hip_runtime_api.h>

namespace astport {

// Values for hipFuncAttributePreferredSharedMemoryCarveout, in percent.
enum SharedCarveout { SharedmemCarveoutDefault = -1, SharedmemCarveoutMaxL1 = 0, SharedmemCarveoutMaxShared = 100 };

struct GraphExecUpdateResultInfo {
  hipGraphExecUpdateResult result;
  hipGraphNode_t errorNode;
  hipGraphNode_t errorFromNode;  // HIP never tells, so it is null
};

inline hipError_t graph_exec_update(hipGraphExec_t executable, hipGraph_t graph,
                                    GraphExecUpdateResultInfo* info) {
  *info = GraphExecUpdateResultInfo();
  return hipGraphExecUpdate(executable, graph, &info->errorNode, &info->result);
}

inline int device_at(hipMemLocation location) {
  return location.type == hipMemLocationTypeDevice ? location.id : hipCpuDeviceId;
}

inline hipError_t mem_advise(const void* pointer, size_t count, hipMemoryAdvise advice,
                             hipMemLocation location) {
#if HIP_VERSION >= 70200000
  return hipMemAdvise_v2(pointer, count, advice, location);
#else
  return hipMemAdvise(pointer, count, advice, device_at(location));
#endif
}

inline hipError_t mem_prefetch_async(const void* pointer, size_t count, hipMemLocation location,
                                     unsigned /* flags, which must be 0 */, hipStream_t stream = 0) {
#if HIP_VERSION >= 70200000
  return hipMemPrefetchAsync_v2(pointer, count, location, 0, stream);
#else
  return hipMemPrefetchAsync(pointer, count, device_at(location), stream);
#endif
}

// The driver's copies between any two addresses.
inline hipError_t memcpy_unified(hipDeviceptr_t to, hipDeviceptr_t from, size_t count) {
  return hipMemcpy(to, from, count, hipMemcpyDefault);
}
inline hipError_t memcpy_unified_async(hipDeviceptr_t to, hipDeviceptr_t from, size_t count, hipStream_t stream) {
  return hipMemcpyAsync(to, from, count, hipMemcpyDefault, stream);
}

// HIP cannot ask a callback for each block size's shared memory, so only a null one compiles.
inline hipError_t occupancy_max_potential_block_size(int* grid, int* block, hipFunction_t kernel,
                                                     decltype(nullptr), size_t shared, int limit) {
  return hipModuleOccupancyMaxPotentialBlockSize(grid, block, kernel, shared, limit);
}

}  // namespace astport

#endif
