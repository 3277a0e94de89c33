#include <cstdio>
#include <hip/hip_runtime.h>

static bool good(hipError_t status, const char* what = "");
template <typename...> static bool good(hipError_t, const char* = "");  // expect: STATUS_MERGED

static bool good(hipError_t status, const char* what) { return status == hipSuccess && what; }
template <typename...> static bool good(hipError_t result, const char* what) { return result == hipSuccess && what; }  // expect: STATUS_MERGED

struct Log {
  int add(hipError_t status) { return status; }
  template <typename...> int add(const hipError_t status) { return status; }  // expect: STATUS_MERGED
};

// These do not collide.
static bool alone(hipError_t result) { return result == hipSuccess; }
namespace runtime { static bool alone(hipError_t status) { return status == hipSuccess; } }

int main() {
  const bool ok = good(hipSuccess) && !good(hipErrorInvalidValue) && Log().add(hipSuccess) == 0;
  puts(ok && alone(hipSuccess) && runtime::alone(hipSuccess) ? "PASS" : "FAIL");
}
