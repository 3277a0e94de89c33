// Cooperative groups' memcpy_async and wait.
//
// The group copies at once, each thread its share. So to wait for a copy is to synchronise the group.
#ifndef ASTPORT_GROUPS_MEMCPY_H
#define ASTPORT_GROUPS_MEMCPY_H

#include "cooperative_groups.h"

#ifdef __HIPCC__
namespace astport {
inline namespace ASTPORT_WARP_NAMESPACE {
namespace cooperative_groups {

namespace groups_detail {
template <size_t Step, class Group>
ASTPORT_WARP_FUNCTION void copy(const Group& group, char* to, const char* from, size_t bytes) {
  for (size_t at = group.thread_rank() * Step; at < bytes; at += group.size() * Step) {
    void* aligned_to = __builtin_assume_aligned(to + at, Step);
    __builtin_memcpy(aligned_to, __builtin_assume_aligned(from + at, Step), Step);
  }
}
}  // namespace groups_detail

template <class Group>
ASTPORT_WARP_FUNCTION void memcpy_async(const Group& group, void* destination, const void* source,
                                        size_t bytes) {
  char* to = static_cast<char*>(destination);
  const char* from = static_cast<const char*>(source);
  const size_t low_bits = reinterpret_cast<size_t>(to) | reinterpret_cast<size_t>(from) | bytes;
  if (low_bits % 16 == 0) return groups_detail::copy<16>(group, to, from, bytes);
  if (low_bits % 4 == 0) return groups_detail::copy<4>(group, to, from, bytes);
  groups_detail::copy<1>(group, to, from, bytes);
}

// This form counts elements, and copies as many as both sides have.
template <class Group, class Type>
ASTPORT_WARP_FUNCTION void memcpy_async(const Group& group, Type* destination, size_t room, const Type* source,
                                        size_t count) {
  cooperative_groups::memcpy_async(group, destination, source, (count < room ? count : room) * sizeof(Type));
}

template <class Group>
ASTPORT_WARP_FUNCTION void wait(const Group& group) {
  group.sync();
}

template <unsigned Stage, class Group>
ASTPORT_WARP_FUNCTION void wait_prior(const Group& group) {
  group.sync();
}

}  // namespace cooperative_groups
}  // namespace ASTPORT_WARP_NAMESPACE
}  // namespace astport
#endif  // __HIPCC__

#endif  // ASTPORT_GROUPS_MEMCPY_H
