#include <algorithm>
#include <limits>

namespace own {
inline float max(float a, float b) { return a > b ? a : b; }
float larger(float a) { return max(a, 0.f); }
}

struct Box {
  float2 low;
  float min(float x) const { return x; }
  Box operator*(float2) const { return *this; }
};
inline Box operator*(Box a, Box) { return a; }

__global__ void same_types(float* x, size_t n) { x[min(n, sizeof(x))] = max(sqrt(x[0]), 0.f); }

double host(int n, Box box) {
  return min(n, 3) + std::max(.5, 1.5) + box.min(2.f) + std::numeric_limits<float>::max() + std::sqrt(2.f);
}
