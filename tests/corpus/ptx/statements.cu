#include <cstdio>

#define LOW_BITS(result, word, count) \
  asm("bfe.u32 %0, %1, 0, %2;" : "=r"(result) : "r"(word), "r"(count))
#define SWAP_HALVES(word) \
  asm("prmt.b32 %0, %0, %0, 0x1032;" : "+r"(word))

// A carry chain that runs through separate functions.
__device__ unsigned add_first(unsigned a, unsigned b) {
  unsigned sum;
  asm volatile("add.cc.u32 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
  return sum;
}
__device__ unsigned add_next(unsigned a, unsigned b) {
  unsigned sum;
  asm volatile("addc.u32 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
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
  asm("mov.u32 %0, %3; mov.u32 %1, %2;" : "=r"(a), "=r"(b) : "r"(a), "r"(b));
  ok &= a == 7 && b == id;

  int larger;
  asm("{\n\t"
      ".reg .pred p;\n\t"  // whether the second is larger
      "setp.gt.s32 p, %2, %1;\n\t"
      "mov.s32 %0, %1;\n\t"
      "@p mov.s32 %0, %2;\n\t"
      "}"
      : "=r"(larger) : "r"(int(id) - 9), "r"(warpSize));
  ok &= larger == (id > 41 ? id - 9 : 32);

  unsigned digits = 0;
  asm("{ .reg .u32 rest; .reg .pred more; mov.u32 rest, %1;"
      "AGAIN: add.u32 %0, %0, 1; div.u32 rest, rest, 10; setp.ne.u32 more, rest, 0; @more bra AGAIN; }"
      : "+r"(digits) : "r"(id));
  ok &= digits == (id < 10 ? 1 : 2);

  uint4 row;
  asm volatile("ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4 + 16];"
               : "=r"(row.x), "=r"(row.y), "=r"(row.z), "=r"(row.w) : "l"(table));
  ok &= row.x == 4 && row.w == 7;

  __shared__ float staged[64];
  const unsigned base = __cvta_generic_to_shared(staged);
  asm volatile("st.shared.f32 [%1], %0;" :: "f"(id * .5f) "r"(base + 4 * id) : "memory");
  asm volatile("bar.sync 0;");
  float mirrored;
  asm("ld.shared.f32 %0, [%1];" : "=f"(mirrored) : "r"(base + 4 * (63 - id)));
  ok &= mirrored == (63 - id) * .5f && staged[id] == id * .5f;

  __shared__ uint4 copied[64];
  unsigned slot;
  asm("{ .reg .u64 wide; cvta.to.shared.u64 wide, %1; cvt.u32.u64 %0, wide; }" : "=r"(slot) : "l"(copied + id));
  asm volatile("cp.async.cg.shared.global [%0], [%1], %2, 8;" :: "r"(slot), "l"(table + 1), "n"(sizeof(uint4)));
  asm volatile("cp.async.wait_all;");
  asm volatile("atom.shared.max.u32 %0, [%1+4], 9;" : "=r"(row.x) : "r"(slot));
  asm volatile("ld.acquire.cta.s8 %0, [%1];" : "=r"(row.y) : "l"(&copied[id].y));
  ok &= row.x == 5 && row.y == 9 && copied[id].z == 0;

  // One step of a scan, which stops at the edge of each warp.
  float sum;
  asm volatile("{ .reg .f32 r0; .reg .pred p;"
               "shfl.sync.up.b32 r0|p, %1, 1, 0, 0xffffffff;"
               "@p add.f32 r0, r0, %1;"
               "mov.f32 %0, r0; }" : "=f"(sum) : "f"(float(id)));
  ok &= sum == (id % 32 ? 2 * id - 1 : id);

  unsigned lane, odd, third;
  asm("mov.u32 %0, %laneid;" : "=r"(lane));
  asm("mov.u32 %0, %%tid.x;" : "=r"(third));
  asm volatile("{ .reg .pred p; setp.lt.u32 p, %1, 40; vote.sync.ballot.b32 %0, !p, -1; }" : "=r"(odd) : "r"(id));
  ok &= lane == id % 32 && third == id && odd == (id < 32 ? 0 : 0xffffff00);

  double whole;
  asm("mov.b64 %0, {%1, %2};" : "=d"(whole) : "r"(0), "r"(0x40080000));
  asm volatile("" : "+d"(whole) :: "memory");
  ok &= whole == 3;

  asm volatile("red.relaxed.gpu.global.add.s32 [%0], %1;" :: "l"(failed), "r"(int(!ok)));
}

int main() {
  unsigned* table = nullptr;
  cudaMallocManaged(&table, 9 * sizeof(unsigned));
  for (unsigned i = 0; i < 9; ++i) table[i] = i % 8;
  int* failed = reinterpret_cast<int*>(table + 8);
  check<<<1, 64>>>(reinterpret_cast<uint4*>(table), failed);
  cudaDeviceSynchronize();
  puts(*failed ? "FAIL" : "PASS");
}
