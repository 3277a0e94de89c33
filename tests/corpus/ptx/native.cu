// options: warp="native"
__global__ void kernel(unsigned* out) {
  asm("mov.u32 %0, %%laneid;" : "=r"(out[0]));  // expect: ASSUMES_32_LANES
  asm("brev.b32 %0, %1;" : "=r"(out[1]) : "r"(out[2]));
}
