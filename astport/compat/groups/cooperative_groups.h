// CUDA's cooperative groups, as astport::cooperative_groups.
//
// ROCm's own namespace lacks many members, and its coalesced groups span a whole wavefront. These groups
// are built on the warps of warp/intrinsics.h instead. They declare nothing in ROCm's namespace, so both can be used.
#ifndef ASTPORT_GROUPS_H
#define ASTPORT_GROUPS_H

#include "block_and_grid.h"
#include "tiles.h"

#ifdef __HIPCC__
namespace astport {
inline namespace ASTPORT_WARP_NAMESPACE {
namespace cooperative_groups {

// Any set of lanes of one warp. Ranks, and the bits of a ballot, count its members only.
class coalesced_group : public thread_group {
 public:
  ASTPORT_WARP_FUNCTION explicit coalesced_group(lane_mask members, unsigned meta_rank = 0,
                                                 unsigned meta_size = 1)
      : thread_group(members), meta_rank_(meta_rank), meta_size_(meta_size) {}

  ASTPORT_WARP_FUNCTION unsigned thread_rank() const { return thread_group::thread_rank(); }
  ASTPORT_WARP_FUNCTION unsigned num_threads() const { return thread_group::num_threads(); }
  ASTPORT_WARP_FUNCTION unsigned size() const { return num_threads(); }
  ASTPORT_WARP_FUNCTION unsigned meta_group_rank() const { return meta_rank_; }
  ASTPORT_WARP_FUNCTION unsigned meta_group_size() const { return meta_size_; }
  ASTPORT_WARP_FUNCTION static void sync() { syncwarp(); }

  template <class Type>
  ASTPORT_WARP_FUNCTION Type shfl(ASTPORT_MAYBE_UNSET Type value, int rank) const {
    return warp_detail::shuffle<warp_detail::source::index>(value, lane_of(rank));
  }
  template <class Type>
  ASTPORT_WARP_FUNCTION Type shfl_up(ASTPORT_MAYBE_UNSET Type value, unsigned delta) const {
    return shfl(value, delta <= thread_rank() ? thread_rank() - delta : thread_rank());
  }
  template <class Type>
  ASTPORT_WARP_FUNCTION Type shfl_down(ASTPORT_MAYBE_UNSET Type value, unsigned delta) const {
    return shfl(value, delta < size() - thread_rank() ? thread_rank() + delta : thread_rank());
  }

  ASTPORT_WARP_FUNCTION int any(int predicate) const { return (astport::ballot(predicate) & lanes()) != 0; }
  ASTPORT_WARP_FUNCTION int all(int predicate) const { return !any(!predicate); }
  ASTPORT_WARP_FUNCTION lane_mask ballot(int predicate) const { return by_rank(astport::ballot(predicate)); }
  template <class Type>
  ASTPORT_WARP_FUNCTION lane_mask match_any(Type value) const {
    return by_rank(warp_detail::own_warp(warp_detail::same_bits(value)));
  }
  template <class Type>
  ASTPORT_WARP_FUNCTION lane_mask match_all(Type value, int& all_match) const {
    const lane_mask same = match_any(value);
    all_match = same == by_rank(lanes());
    return all_match ? same : 0;
  }

 private:
  // A binary search for the member that has `rank` members below it.
  ASTPORT_WARP_FUNCTION unsigned lane_of(unsigned rank) const {
    if (lanes() == all_lanes) return rank;
    unsigned lane = 0;
    for (unsigned step = warp_size / 2; step > 0; step /= 2) {
      if (groups_detail::count(lanes() & groups_detail::first_lanes(lane + step)) <= rank) lane += step;
    }
    return lane;
  }

  ASTPORT_WARP_FUNCTION lane_mask by_rank(lane_mask by_lane) const {
    if (lanes() == all_lanes) return by_lane;
    lane_mask packed = 0;
    unsigned rank = 0;
    for (lane_mask left = lanes(); left != 0; left &= left - 1) {
      packed |= (by_lane >> warp_detail::lowest(left) & 1) << rank++;
    }
    return packed;
  }

  unsigned meta_rank_, meta_size_;
};

ASTPORT_WARP_FUNCTION coalesced_group coalesced_threads() { return coalesced_group(activemask()); }

ASTPORT_WARP_FUNCTION coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  if (parent.size() <= size) return parent;
  const unsigned tile = parent.thread_rank() / size;
  lane_mask from_tile = parent.lanes();
  for (unsigned n = 0; n < tile * size; ++n) from_tile &= from_tile - 1;
  lane_mask after_tile = from_tile;
  for (unsigned n = 0; n < size; ++n) after_tile &= after_tile - 1;
  return coalesced_group(from_tile ^ after_tile, tile, (parent.size() + size - 1) / size);
}

ASTPORT_WARP_FUNCTION thread_group tiled_partition(const thread_group& parent, unsigned size) {
  if (size == 0 || size > warp_size || (size & (size - 1)) != 0) __builtin_trap();
  if (parent.lanes() != 0) return tiled_partition(coalesced_group(parent.lanes()), size);
  const unsigned left = thread_block::size() - (thread_block::thread_rank() & ~(size - 1));
  return coalesced_group(groups_detail::first_lanes(left < size ? left : size) << (lane_id() & ~(size - 1)));
}

ASTPORT_WARP_FUNCTION coalesced_group binary_partition(const thread_group& parent, bool predicate) {
  const lane_mask chosen = ballot(predicate) & parent.lanes();
  if (chosen == 0 || chosen == parent.lanes()) return coalesced_group(parent.lanes());
  return coalesced_group(predicate ? chosen : parent.lanes() ^ chosen, predicate, 2);
}

// The parts are numbered in the order of their first members.
template <class Label>
ASTPORT_WARP_FUNCTION coalesced_group labeled_partition(const thread_group& parent, Label label) {
  const lane_mask peers = warp_detail::own_warp(warp_detail::same_bits(label)) & parent.lanes();
  const unsigned leader = warp_detail::lowest(peers);
  const lane_mask leaders = ballot(lane_id() == leader) & parent.lanes();
  const lane_mask earlier = leaders & groups_detail::first_lanes(leader);
  return coalesced_group(peers, groups_detail::count(earlier), groups_detail::count(leaders));
}
ASTPORT_WARP_FUNCTION coalesced_group labeled_partition(const thread_group& parent, bool label) {
  return binary_partition(parent, label);
}

template <class Group>
ASTPORT_WARP_FUNCTION void sync(const Group& group) {
  group.sync();
}
template <class Group>
ASTPORT_WARP_FUNCTION auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}
template <class Group>
ASTPORT_WARP_FUNCTION auto group_size(const Group& group) -> decltype(group.size()) {
  return group.size();
}

template <class Group, class Function, class... Args>
ASTPORT_WARP_FUNCTION void invoke_one(const Group& group, Function&& function, Args&&... args) {
  if (group.thread_rank() == 0) static_cast<Function&&>(function)(static_cast<Args&&>(args)...);
}

template <class Group, class Function, class... Args>
ASTPORT_WARP_FUNCTION auto invoke_one_broadcast(const Group& group, Function&& function, Args&&... args) {
  decltype(group.shfl(static_cast<Function&&>(function)(static_cast<Args&&>(args)...), 0)) result{};
  if (group.thread_rank() == 0) result = static_cast<Function&&>(function)(static_cast<Args&&>(args)...);
  return group.shfl(result, 0);
}

// Where CUDA 11 kept the tiles that are larger than a warp.
namespace experimental {
template <unsigned CommunicationSize = 8, unsigned MaxBlockSize = 1024>
using block_tile_memory = cooperative_groups::block_tile_memory<MaxBlockSize>;
using cooperative_groups::this_thread_block;
using cooperative_groups::tiled_partition;
}  // namespace experimental

}  // namespace cooperative_groups
}  // namespace ASTPORT_WARP_NAMESPACE
}  // namespace astport
#endif  // __HIPCC__

#endif  // ASTPORT_GROUPS_H
