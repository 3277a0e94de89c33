__global__ void tick() {}
typedef dim3 Shape;
struct Plan { dim3 grid; int threads; dim3 block() const { return dim3(threads); } };
#define ONE_WARP dim3(32)
#define TICK(grid) tick<<<grid, 32>>>();

template <typename Size, int Threads> void sized(Size size) { tick<<<size, Threads>>>(); }

void run(const Plan& plan, Shape shape, uint3 triple, size_t n) {
  tick<<<plan.grid, plan.threads>>>();
  tick<<<shape, plan.block()>>>();
  tick<<<dim3(n), ONE_WARP>>>();
  tick<<<triple, (n + 31) / 32>>>();
  tick<<<n > 1 ? shape : plan.grid, dim3{1, 2}>>>();
  TICK(shape) TICK(n)
#ifdef NEVER
  int blocks = 4;
  dim3 threads(8, 8);
  tick<<<blocks, threads>>>();
  tick<<<unknown(), 2 * n>>>();
#endif
}
