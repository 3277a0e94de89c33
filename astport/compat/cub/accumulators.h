// CUB and Thrust accumulate in the type that the operator gives for the initial value and an item.
// ROCm's scans go by the initial value alone, its segmented reductions by the output, and thrust::reduce by
// the items. So floats are summed as integers, or a sum overflows.
#ifndef ASTPORT_CUB_ACCUMULATORS_H
#define ASTPORT_CUB_ACCUMULATORS_H

#include "qualifier.h"

#ifdef __HIPCC__
#include <hip/hip_runtime.h>

#include <hipcub/device/device_scan.hpp>
#include <hipcub/device/device_segmented_reduce.hpp>
#include <iterator>
#include <type_traits>
#include <utility>

namespace astport {
namespace cub_detail {

template <class Iterator>
using item = typename std::iterator_traits<Iterator>::value_type;

template <class Other, class Op>
struct widened_op {
  mutable Op op;

  template <class A, class B, class Wide = std::decay_t<decltype(op(std::declval<Other>(), std::declval<B>()))>>
  __host__ __device__ Wide operator()(const A& a, const B& b) const {
    return op(Wide(a), Wide(b));
  }
};

}  // namespace cub_detail

// The operator, computing in the type that it has when one operand is an `Other`.
template <class Other, class Op>
cub_detail::widened_op<Other, Op> widened(Op op) {
  return {op};
}

struct DeviceScan {
  template <class Input, class Output, class Op, class First, class Count>
  static hipError_t ExclusiveScan(void* scratch, size_t& bytes, Input input, Output output, Op op, First first,
                                  Count count, hipStream_t stream = 0, bool /* debug_synchronous */ = false) {
    return hipcub::DeviceScan::ExclusiveScan(scratch, bytes, input, output, widened<cub_detail::item<Input>>(op),
                                             first, count, stream);
  }

  template <class Data, class Op, class First, class Count>
  static hipError_t ExclusiveScan(void* scratch, size_t& bytes, Data data, Op op, First first, Count count,
                                  hipStream_t stream = 0) {
    return ExclusiveScan(scratch, bytes, data, data, op, first, count, stream);
  }

  template <class Keys, class Input, class Output, class Op, class First, class Count>
  static hipError_t ExclusiveScanByKey(void* scratch, size_t& bytes, Keys keys, Input input, Output output, Op op,
                                       First first, Count count) {
    return ExclusiveScanByKey(scratch, bytes, keys, input, output, op, first, count, hipcub::Equality());
  }

  template <class Keys, class Input, class Output, class Op, class First, class Count, class Equal>
  static hipError_t ExclusiveScanByKey(void* scratch, size_t& bytes, Keys keys, Input input, Output output, Op op,
                                       First first, Count count, Equal equal, hipStream_t stream = 0) {
    return hipcub::DeviceScan::ExclusiveScanByKey(scratch, bytes, keys, input, output,
                                                  widened<cub_detail::item<Input>>(op), first, count, equal, stream);
  }
};

struct DeviceSegmentedReduce {
  template <class Input, class Output, class Offsets, class Op, class First>
  static hipError_t Reduce(void* scratch, size_t& bytes, Input input, Output output, int segments, Offsets begins,
                           Offsets ends, Op op, First first, hipStream_t stream = 0,
                           bool /* debug_synchronous */ = false) {
    return rocprim::segmented_reduce(scratch, bytes, input, output, segments, begins, ends, widened<First>(op),
                                     first, stream);
  }

  template <class Input, class Output, class Offsets>
  static hipError_t Sum(void* scratch, size_t& bytes, Input input, Output output, int segments, Offsets begins,
                        Offsets ends, hipStream_t stream = 0, bool /* debug_synchronous */ = false) {
    using First = std::conditional_t<std::is_void<cub_detail::item<Output>>::value, cub_detail::item<Input>,
                                     cub_detail::item<Output>>;
    return Reduce(scratch, bytes, input, output, segments, begins, ends, hipcub::Sum(), First(), stream);
  }
};

}  // namespace astport

#endif  // __HIPCC__
#endif  // ASTPORT_CUB_ACCUMULATORS_H
