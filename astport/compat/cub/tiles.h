// CUB's loads, stores and exchanges of a block's tile.
//
// hipCUB stripes across a wavefront, and refuses to transpose in a block that does not fill its wavefronts.
// It also takes a negative count of valid items for a huge one, and then runs past the end of the data.
#ifndef ASTPORT_CUB_TILES_H
#define ASTPORT_CUB_TILES_H

#include "../warp/cub_lanes.h"
#include "qualifier.h"

#ifdef __HIPCC__
#include <hipcub/block/block_exchange.hpp>
#include <hipcub/block/block_load.hpp>
#include <hipcub/block/block_store.hpp>

namespace astport {
inline namespace ASTPORT_WARP_NAMESPACE {
namespace tile_detail {

// Where in the tile a thread's item lies, if each `Lanes` threads take turns. With 1 the items are blocked.
template <int Lanes, int Items>
ASTPORT_WARP_FUNCTION int place(int thread, int item) {
  return unsigned(thread) / Lanes * Lanes * Items + item * Lanes + unsigned(thread) % Lanes;
}

template <int Lanes, class Iterator, class Type, int Items>
ASTPORT_WARP_FUNCTION void load(int thread, Iterator tile, Type (&items)[Items]) {
#pragma unroll
  for (int i = 0; i < Items; ++i) items[i] = tile[place<Lanes, Items>(thread, i)];
}

template <int Lanes, class Iterator, class Type, int Items>
ASTPORT_WARP_FUNCTION void load(int thread, Iterator tile, Type (&items)[Items], int valid) {
#pragma unroll
  for (int i = 0; i < Items; ++i) {
    if (place<Lanes, Items>(thread, i) < valid) items[i] = tile[place<Lanes, Items>(thread, i)];
  }
}

template <int Lanes, class Iterator, class Type, int Items, class Default>
ASTPORT_WARP_FUNCTION void load(int thread, Iterator tile, Type (&items)[Items], int valid, Default beyond) {
#pragma unroll
  for (Type& item : items) item = beyond;
  tile_detail::load<Lanes>(thread, tile, items, valid);
}

template <int Lanes, class Iterator, class Type, int Items>
ASTPORT_WARP_FUNCTION void store(int thread, Iterator tile, Type (&items)[Items]) {
#pragma unroll
  for (int i = 0; i < Items; ++i) tile[place<Lanes, Items>(thread, i)] = items[i];
}

template <int Lanes, class Iterator, class Type, int Items>
ASTPORT_WARP_FUNCTION void store(int thread, Iterator tile, Type (&items)[Items], int valid) {
#pragma unroll
  for (int i = 0; i < Items; ++i) {
    if (place<Lanes, Items>(thread, i) < valid) tile[place<Lanes, Items>(thread, i)] = items[i];
  }
}

// One of hipCUB's collectives, whose storage also serves for exchanges within each warp.
template <class Base, int X, int Y, int Z>
class collective : public Base {
 public:
  using TempStorage = typename Base::TempStorage;
  ASTPORT_WARP_FUNCTION collective() : collective(own_storage()) {}
  ASTPORT_WARP_FUNCTION collective(TempStorage& storage) : Base(storage), storage_(storage) {}

 protected:
  // A block that does not fill its wavefronts has CUDA's warps even at the native width.
  static constexpr int lanes = X * Y * Z < 32 ? X * Y * Z : X * Y * Z % warp_size ? 32 : warp_size;

  ASTPORT_WARP_FUNCTION static int thread() { return rocprim::flat_block_thread_id<X, Y, Z>(); }

  template <int FromLanes, int ToLanes, class Type, class Output, int Items>
  ASTPORT_WARP_FUNCTION void exchange(Type (&from)[Items], Output (&to)[Items]) {
    // A gap after each 32 items avoids bank conflicts. hipCUB leaves room for it wherever they would arise.
    constexpr int count = X * Y * Z * Items;
    constexpr bool has_gaps = sizeof(TempStorage) >= sizeof(Type) * (count + count / 32);
    const auto slot = [&](int at) -> Type& { return reinterpret_cast<Type*>(&storage_)[at + has_gaps * at / 32]; };
    syncwarp();
#pragma unroll
    for (int i = 0; i < Items; ++i) slot(place<FromLanes, Items>(thread(), i)) = from[i];
    syncwarp();
#pragma unroll
    for (int i = 0; i < Items; ++i) to[i] = slot(place<ToLanes, Items>(thread(), i));
  }

 private:
  ASTPORT_WARP_FUNCTION static TempStorage& own_storage() {
    __shared__ TempStorage storage;
    return storage;
  }

  TempStorage& storage_;
};

ASTPORT_WARP_FUNCTION int at_least_0(int valid) { return valid < 0 ? 0 : valid; }

}  // namespace tile_detail

#define ASTPORT_DIRECT_ACCESS(name, access, lanes)                                                    \
  ASTPORT_WARP_FUNCTION void name(int thread, Iterator tile, Type (&items)[Items], Bounds... bounds) { \
    tile_detail::access<lanes>(thread, tile, items, bounds...);                                        \
  }
template <class Type, int Items, class Iterator, class... Bounds>
ASTPORT_DIRECT_ACCESS(LoadDirectBlocked, load, 1)
template <int Threads, class Type, int Items, class Iterator, class... Bounds>
ASTPORT_DIRECT_ACCESS(LoadDirectStriped, load, Threads)
template <class Type, int Items, class Iterator, class... Bounds>
ASTPORT_DIRECT_ACCESS(LoadDirectWarpStriped, load, warp_size)
template <class Type, int Items, class Iterator, class... Bounds>
ASTPORT_DIRECT_ACCESS(StoreDirectBlocked, store, 1)
template <int Threads, class Type, int Items, class Iterator, class... Bounds>
ASTPORT_DIRECT_ACCESS(StoreDirectStriped, store, Threads)
template <class Type, int Items, class Iterator, class... Bounds>
ASTPORT_DIRECT_ACCESS(StoreDirectWarpStriped, store, warp_size)
#undef ASTPORT_DIRECT_ACCESS

template <class Type, int X, int Items, bool TimeSlicing = false, int Y = 1, int Z = 1, int = 0>
struct BlockExchange : tile_detail::collective<hipcub::BlockExchange<Type, X, Items, TimeSlicing, Y, Z>, X, Y, Z> {
  using BlockExchange::collective::collective;

  template <class Output>
  ASTPORT_WARP_FUNCTION void BlockedToWarpStriped(Type (&from)[Items], Output (&to)[Items]) {
    this->template exchange<1, BlockExchange::lanes>(from, to);
  }
  template <class Output>
  ASTPORT_WARP_FUNCTION void WarpStripedToBlocked(Type (&from)[Items], Output (&to)[Items]) {
    this->template exchange<BlockExchange::lanes, 1>(from, to);
  }
  ASTPORT_WARP_FUNCTION void BlockedToWarpStriped(Type (&items)[Items]) { BlockedToWarpStriped(items, items); }
  ASTPORT_WARP_FUNCTION void WarpStripedToBlocked(Type (&items)[Items]) { WarpStripedToBlocked(items, items); }
};

template <class Type, int X, int Items, hipcub::BlockLoadAlgorithm Algorithm = hipcub::BLOCK_LOAD_DIRECT, int Y = 1,
          int Z = 1, int = 0>
struct BlockLoad : hipcub::BlockLoad<Type, X, Items, Algorithm, Y, Z> {
  using Base = hipcub::BlockLoad<Type, X, Items, Algorithm, Y, Z>;
  using Base::Base;

  template <class Iterator>
  ASTPORT_WARP_FUNCTION void Load(Iterator tile, Type (&items)[Items]) {
    Base::Load(tile, items);
  }
  template <class Iterator, class... Default>
  ASTPORT_WARP_FUNCTION void Load(Iterator tile, Type (&items)[Items], int valid, Default... beyond) {
    Base::Load(tile, items, tile_detail::at_least_0(valid), beyond...);
  }
};

template <class Type, int X, int Items, hipcub::BlockStoreAlgorithm Algorithm = hipcub::BLOCK_STORE_DIRECT,
          int Y = 1, int Z = 1, int = 0>
struct BlockStore : hipcub::BlockStore<Type, X, Items, Algorithm, Y, Z> {
  using Base = hipcub::BlockStore<Type, X, Items, Algorithm, Y, Z>;
  using Base::Base;

  template <class Iterator>
  ASTPORT_WARP_FUNCTION void Store(Iterator tile, Type (&items)[Items]) {
    Base::Store(tile, items);
  }
  template <class Iterator>
  ASTPORT_WARP_FUNCTION void Store(Iterator tile, Type (&items)[Items], int valid) {
    Base::Store(tile, items, tile_detail::at_least_0(valid));
  }
};

// hipCUB gives each time-sliced algorithm the value of the plain one, so these two serve all four.
template <class Type, int X, int Items, int Y, int Z, int Arch>
struct BlockLoad<Type, X, Items, hipcub::BLOCK_LOAD_WARP_TRANSPOSE, Y, Z, Arch>
    : BlockExchange<Type, X, Items, false, Y, Z> {
  using BlockLoad::BlockExchange::BlockExchange;

  template <class Iterator, class... Bounds>
  ASTPORT_WARP_FUNCTION void Load(Iterator tile, Type (&items)[Items], Bounds... bounds) {
    tile_detail::load<BlockLoad::lanes>(this->thread(), tile, items, bounds...);
    this->WarpStripedToBlocked(items);
  }
};

template <class Type, int X, int Items, int Y, int Z, int Arch>
struct BlockStore<Type, X, Items, hipcub::BLOCK_STORE_WARP_TRANSPOSE, Y, Z, Arch>
    : BlockExchange<Type, X, Items, false, Y, Z> {
  using BlockStore::BlockExchange::BlockExchange;

  template <class Iterator, class... Bounds>
  ASTPORT_WARP_FUNCTION void Store(Iterator tile, Type (&items)[Items], Bounds... bounds) {
    this->BlockedToWarpStriped(items);
    tile_detail::store<BlockStore::lanes>(this->thread(), tile, items, bounds...);
  }
};

}  // namespace ASTPORT_WARP_NAMESPACE
}  // namespace astport

#endif  // __HIPCC__
#endif  // ASTPORT_CUB_TILES_H
