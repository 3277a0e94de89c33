#include <hip/hip_runtime.h>
#include "astport_compat/memory/address_spaces.h"
#include "astport_compat/ptx/bit_fields.h"
#include "astport_compat/ptx/floats.h"
#include "astport_compat/ptx/integers.h"
#include "astport_compat/ptx/memory.h"
#include "astport_compat/ptx/register.h"
#include "astport_compat/ptx/threads.h"
#include "astport_compat/warp/size.h"
#include <cstdio>

#define LOW_BITS(result, word, count) \
  result = astport::ptx::bfe_u32(word, 0, count)
#define SWAP_HALVES(word) \
  do { \
    auto& ptx_0 = word; \
    ptx_0 = astport::ptx::prmt_b32(ptx_0, ptx_0, 0x1032); \
  } while (0)

// A carry chain that runs through separate functions.
__device__ unsigned add_first(unsigned a, unsigned b) {
  unsigned sum;
  sum = astport::ptx::add_cc_u32(a, b);
  return sum;
}
__device__ unsigned add_next(unsigned a, unsigned b) {
  unsigned sum;
  sum = astport::ptx::addc_u32(a, b);
  return sum;
}

__global__ void check(const uint4* table, int* failed) {
  const unsigned id = threadIdx.x;
  bool ok = true;

  unsigned low, count = 3;
  LOW_BITS(low, id, count++);
  ok &= low == id % 8 && count == 4;
  if (id % 2) SWAP_HALVES(low); else low = 0;
  ok &= low == (id % 2 ? id % 8 << 16 : 0);

  low = add_first(0xffffffc0u, id * 2);
  ok &= add_next(5, 0) == 5 + (id >= 32);

  // Both outputs are also inputs.
  unsigned a = id, b = 7;
  do {
    auto& ptx_0 = a;
    auto& ptx_1 = b;
    auto ptx_2 = a;
    auto ptx_3 = b;
    ptx_0 = astport::ptx::mov_u32(ptx_3);
    ptx_1 = astport::ptx::mov_u32(ptx_2);
  } while (0);
  ok &= a == 7 && b == id;

  int larger;
  // whether the second is larger
  do {
    auto& ptx_0 = larger;
    auto ptx_1 = int(id) - 9;
    auto ptx_2 = astport::warp_size;
    astport::ptx::Register ptx_p;
    ptx_p = astport::ptx::setp_gt_s32(ptx_2, ptx_1);
    ptx_0 = astport::ptx::mov_s32(ptx_1);
    if (ptx_p) ptx_0 = astport::ptx::mov_s32(ptx_2);
  } while (0);
  ok &= larger == (id > 41 ? id - 9 : 32);

  unsigned digits = 0;
  do {
    __label__ ptx_label0;
    auto& ptx_0 = digits;
    auto ptx_1 = id;
    astport::ptx::Register ptx_rest;
    astport::ptx::Register ptx_more;
    ptx_rest = astport::ptx::mov_u32(ptx_1);
    ptx_label0:;
    ptx_0 = astport::ptx::add_u32(ptx_0, 1);
    ptx_rest = astport::ptx::div_u32(ptx_rest, 10);
    ptx_more = astport::ptx::setp_ne_u32(ptx_rest, 0);
    if (ptx_more) goto ptx_label0;
  } while (0);
  ok &= digits == (id < 10 ? 1 : 2);

  uint4 row;
  astport::ptx::tie(row.x, row.y, row.z, row.w) = astport::ptx::ld_v4_u32(astport::ptx::offset(table, 16));
  ok &= row.x == 4 && row.w == 7;

  __shared__ float staged[64];
  const unsigned base = astport::cvta_generic_to_shared(staged);
  do {
    auto ptx_0 = id * .5f;
    auto ptx_1 = base + 4 * id;
    astport::ptx::st_f32(astport::ptx::cvta_shared(ptx_1), ptx_0);
  } while (0);
  astport::ptx::bar_sync(0);
  float mirrored;
  mirrored = astport::ptx::ld_f32(astport::ptx::cvta_shared(base + 4 * (63 - id)));
  ok &= mirrored == (63 - id) * .5f && staged[id] == id * .5f;

  __shared__ uint4 copied[64];
  unsigned slot;
  do {
    auto& ptx_0out = slot;
    astport::ptx::Register ptx_0;
    auto ptx_1 = copied + id;
    astport::ptx::Register ptx_wide;
    ptx_wide = astport::ptx::cvta_to_shared(ptx_1);
    ptx_0 = astport::ptx::cvt_u32_u64(ptx_wide);
    ptx_0out = ptx_0;
  } while (0);
  astport::ptx::cp_async(astport::ptx::cvta_shared(slot), table + 1, sizeof(uint4), 8);
  astport::ptx::cp_async_wait_all();
  row.x = astport::ptx::atom_max_u32(astport::ptx::cvta_shared(astport::ptx::offset(slot, 4)), 9);
  row.y = astport::ptx::ld_atomic_s8(&copied[id].y, astport::ptx::acquire_cta);
  ok &= row.x == 5 && row.y == 9 && copied[id].z == 0;

  // One step of a scan, which stops at the edge of each warp.
  float sum;
  do {
    auto& ptx_0 = sum;
    auto ptx_1 = float(id);
    astport::ptx::Register ptx_r0;
    astport::ptx::Register ptx_p;
    astport::ptx::tie(ptx_r0, ptx_p) = astport::ptx::shfl_up_b32_and_test(ptx_1, 1, 0, 0xffffffff);
    if (ptx_p) ptx_r0 = astport::ptx::add_f32(ptx_r0, ptx_1);
    ptx_0 = astport::ptx::mov_f32(ptx_r0);
  } while (0);
  ok &= sum == (id % 32 ? 2 * id - 1 : id);

  unsigned lane, odd, third;
  lane = astport::ptx::laneid();
  third = unsigned(threadIdx.x);
  do {
    auto& ptx_0 = odd;
    auto ptx_1 = id;
    astport::ptx::Register ptx_p;
    ptx_p = astport::ptx::setp_lt_u32(ptx_1, 40);
    ptx_0 = astport::ptx::vote_ballot_b32(astport::ptx::not_pred(ptx_p), -1);
  } while (0);
  ok &= lane == id % 32 && third == id && odd == (id < 32 ? 0 : 0xffffff00);

  double whole;
  whole = astport::ptx::pack_b64(0, 0x40080000);
  asm volatile("" : "+v"(whole) :: "memory");
  ok &= whole == 3;

  astport::ptx::atom_add_s32(failed, int(!ok), astport::ptx::relaxed_gpu);
}

int main() {
  unsigned* table = nullptr;
  hipMallocManaged(&table, 9 * sizeof(unsigned));
  for (unsigned i = 0; i < 9; ++i) table[i] = i % 8;
  int* failed = reinterpret_cast<int*>(table + 8);
  hipLaunchKernelGGL(check, dim3(1), dim3(64), 0, 0, reinterpret_cast<uint4*>(table), failed);
  hipDeviceSynchronize();
  puts(*failed ? "FAIL" : "PASS");
}
