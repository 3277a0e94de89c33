#include <cstdio>
#include <hip/hip_runtime.h>

static bool good(hipError_t status, const char* what = "");
template <typename...> static bool good(hipError_t, const char* = "");

static bool good(hipError_t status, const char* what) { return status == hipSuccess && what; }
template <typename...> static bool good(hipError_t result, const char* what) { return result == hipSuccess && what; }

struct Log {
  int add(hipError_t status) { return status; }
  template <typename...> int add(const hipError_t status) { return status + 100; }
};

// These do not collide.
static bool alone(hipError_t result) { return result == hipSuccess; }
namespace runtime { static bool alone(hipError_t status) { return status == hipSuccess; } }

inline hipError_t start() { return hipInit(0); }

int main() {
  const bool ok = good(hipSuccess) && !good<>(hipErrorInvalidValue) && Log().add<>(hipSuccess) == 100;
  puts(ok && alone(hipSuccess) && runtime::alone(hipSuccess) ? "PASS" : "FAIL");
}
