#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstring>
#include <hipblas/hipblas.h>
#include "astport_compat/libraries/enum_numbers.h"
#include <map>
#include <vector>

#define OPERATION(flag) ((hipblasOperation_t)(astport::renumber(flag, 0, HIPBLAS_OP_N, 1, HIPBLAS_OP_T, 2, HIPBLAS_OP_C)))
#define SECOND ((hipblasOperation_t)HIPBLAS_OP_T)

int failures = 0;
void expect(bool holds, int line) {
  if (!holds) ++failures, std::printf("line %d\n", line);
}

struct Product {
  int size;
  hipblasOperation_t left;
};
struct Triangle {
  Triangle() : fill(HIPBLAS_FILL_MODE_LOWER) {}
  hipblasFillMode_t fill;
};
hipblasOperation_t last_used = HIPBLAS_OP_N;

__global__ void choose(int transposed, hipblasSideMode_t side, int* out) {
  *out = (astport::renumber(transposed, HIPBLAS_OP_N, 0, HIPBLAS_OP_T, 1, HIPBLAS_OP_C, 2) == 1 ? 10 : 20) + (((side) != HIPBLAS_SIDE_LEFT) ? 1 : 2);
}

char letter(hipblasOperation_t op) {
  switch (op) {
    case HIPBLAS_OP_N: return 'N';
    case HIPBLAS_OP_T: return 'T';
    default: return "NTC"[((op) - HIPBLAS_OP_N)];
  }
}

hipblasFillMode_t triangle(int number) { return static_cast<hipblasFillMode_t>(astport::renumber(number, 0, HIPBLAS_FILL_MODE_LOWER, 1, HIPBLAS_FILL_MODE_UPPER, 2, HIPBLAS_FILL_MODE_FULL)); }
int stored(hipblasOperation_t op) { return op; }

void from_numbers(int one) {
  expect(triangle(0) == HIPBLAS_FILL_MODE_LOWER && triangle(one) == HIPBLAS_FILL_MODE_UPPER, __LINE__);
  expect(OPERATION(one > 0) == HIPBLAS_OP_T && (hipblasOperation_t)HIPBLAS_OP_C == HIPBLAS_OP_C, __LINE__);
  expect(astport::renumber(one, 0, HIPBLAS_OP_N, 1, HIPBLAS_OP_T, 2, HIPBLAS_OP_C) == HIPBLAS_OP_T && (hipblasOperation_t)(astport::renumber((1 /* CUBLAS_OP_T */) + one, 0, HIPBLAS_OP_N, 1, HIPBLAS_OP_T, 2, HIPBLAS_OP_C)) == HIPBLAS_OP_C, __LINE__);
  int parsed = HIPBLAS_OP_N;
  std::sscanf("1", "%d", &parsed);
  expect((hipblasOperation_t)astport::renumber(parsed, 0, HIPBLAS_OP_N, 1, HIPBLAS_OP_T, 2, HIPBLAS_OP_C) == HIPBLAS_OP_T && SECOND == HIPBLAS_OP_T, __LINE__);
  switch (astport::renumber(one, 0, HIPBLAS_DIAG_NON_UNIT, 1, HIPBLAS_DIAG_UNIT)) {
    case HIPBLAS_DIAG_UNIT: break;
    default: expect(false, __LINE__);
  }
}

void to_numbers(hipblasOperation_t op, hipblasFillMode_t lower) {
  const std::vector<int> counts = {5, 6, 7};
  std::map<hipblasOperation_t, int> by_operation = {{HIPBLAS_OP_T, 3}};
  const bool is_upper = ((lower) != HIPBLAS_FILL_MODE_LOWER);
  const int number = static_cast<int>(op);
  expect(op == HIPBLAS_OP_T && op != HIPBLAS_OP_N && ((op) - HIPBLAS_OP_N) > 0 && ((op) - HIPBLAS_OP_N) * 2 + astport::renumber(lower, HIPBLAS_FILL_MODE_LOWER, 0, HIPBLAS_FILL_MODE_UPPER, 1, HIPBLAS_FILL_MODE_FULL, 2) == 2 && !is_upper && !((lower) != HIPBLAS_FILL_MODE_LOWER), __LINE__);
  expect(counts[((op) - HIPBLAS_OP_N)] == 6 && counts[((number) - HIPBLAS_OP_N)] == 6 && by_operation[op] == 3 && stored(op) == HIPBLAS_OP_T, __LINE__);
  expect(astport::renumber(lower, HIPBLAS_FILL_MODE_LOWER, 0, HIPBLAS_FILL_MODE_UPPER, 1, HIPBLAS_FILL_MODE_FULL, 2) < (1 /* CUBLAS_FILL_MODE_UPPER */) && op < HIPBLAS_OP_C, __LINE__);
  expect(letter(HIPBLAS_OP_N) == 'N' && letter(op) == 'T' && letter(HIPBLAS_OP_C) == 'C', __LINE__);
  int* out;
  hipMallocManaged(&out, sizeof *out);
  hipLaunchKernelGGL(choose, dim3(1), dim3(1), 0, 0, static_cast<int>(op), HIPBLAS_SIDE_LEFT, out);
  hipDeviceSynchronize();
  expect(*out == 12 && !(out && ((lower) != HIPBLAS_FILL_MODE_LOWER)), __LINE__);
}

void round_trips() {
  int count = 0, attribute = HIPBLAS_OP_T;
  for (int each = HIPBLAS_OP_N; astport::renumber(each, HIPBLAS_OP_N, 0, HIPBLAS_OP_T, 1, HIPBLAS_OP_C, 2) <= (2 /* CUBLAS_OP_C */); ++each) count += letter((hipblasOperation_t)astport::renumber(each, 0, HIPBLAS_OP_N, 1, HIPBLAS_OP_T, 2, HIPBLAS_OP_C)) == "NTC"[count];
  hipblasOperation_t copied;
  std::memcpy(&copied, &attribute, sizeof copied);
  expect(count == 3 && copied == HIPBLAS_OP_T && triangle(HIPBLAS_FILL_MODE_LOWER) == HIPBLAS_FILL_MODE_LOWER, __LINE__);
}

void zeroes() {
  hipblasOperation_t braced{HIPBLAS_OP_N}, assigned = {HIPBLAS_OP_N}, made = hipblasOperation_t(HIPBLAS_OP_N), several[2] = {};
  Product product = {4};
  expect(astport::zero_as(Triangle().fill, HIPBLAS_FILL_MODE_LOWER) == HIPBLAS_FILL_MODE_LOWER, __LINE__);
  expect(braced == HIPBLAS_OP_N && assigned == HIPBLAS_OP_N && made == HIPBLAS_OP_N, __LINE__);
  expect(last_used == HIPBLAS_OP_N && astport::zero_as(product.left, HIPBLAS_OP_N) == HIPBLAS_OP_N && letter(astport::zero_as(several[1], HIPBLAS_OP_N)) == 'N', __LINE__);
}

int main() {
  from_numbers(1);
  to_numbers(HIPBLAS_OP_T, HIPBLAS_FILL_MODE_LOWER);
  round_trips();
  zeroes();
  std::puts(failures ? "FAIL" : "PASS");
}
