namespace shapes {
struct Box { operator int() const; };
__global__ void grow(Box box) {}
}
__global__ void grow(int side) {}

void run() { grow<<<1, 1>>>(shapes::Box{}); }  // expect: KERNEL_LOOKUP
