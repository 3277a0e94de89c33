// options: dim3="minimal"
__global__ void tick() {}
template <int A, int B> struct Sum { static constexpr int value = A + B; };

void run(int n, dim3 shape) {
  tick<<<n, 32>>>();
  tick<<<dim3(n + 1, 1, 1), dim3(32)>>>();
  tick<<<dim3(n, 2, 1), shape>>>();
  tick<<<dim3(Sum<1, 2>::value, 1), dim3(n /* wide */, 1)>>>();
}
