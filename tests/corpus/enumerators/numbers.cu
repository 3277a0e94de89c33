#include <cstdio>
#include <cstring>
#include <cublas_v2.h>
#include <map>
#include <vector>

#define OPERATION(flag) ((cublasOperation_t)(flag))
#define SECOND ((cublasOperation_t)1)

int failures = 0;
void expect(bool holds, int line) {
  if (!holds) ++failures, std::printf("line %d\n", line);
}

struct Product {
  int size;
  cublasOperation_t left;
};
struct Triangle {
  Triangle() : fill() {}
  cublasFillMode_t fill;
};
cublasOperation_t last_used;

__global__ void choose(int transposed, cublasSideMode_t side, int* out) {
  *out = (transposed == 1 ? 10 : 20) + (side ? 1 : 2);
}

char letter(cublasOperation_t op) {
  switch (op) {
    case 0: return 'N';
    case CUBLAS_OP_T: return 'T';
    default: return "NTC"[op];
  }
}

cublasFillMode_t triangle(int number) { return static_cast<cublasFillMode_t>(number); }
int stored(cublasOperation_t op) { return op; }

void from_numbers(int one) {
  expect(triangle(0) == CUBLAS_FILL_MODE_LOWER && triangle(one) == CUBLAS_FILL_MODE_UPPER, __LINE__);
  expect(OPERATION(one > 0) == CUBLAS_OP_T && (cublasOperation_t)2 == CUBLAS_OP_C, __LINE__);
  expect(one == CUBLAS_OP_T && (cublasOperation_t)(CUBLAS_OP_T + one) == CUBLAS_OP_C, __LINE__);
  int parsed = CUBLAS_OP_N;
  std::sscanf("1", "%d", &parsed);
  expect((cublasOperation_t)parsed == CUBLAS_OP_T && SECOND == CUBLAS_OP_T, __LINE__);
  switch (one) {
    case CUBLAS_DIAG_UNIT: break;
    default: expect(false, __LINE__);
  }
}

void to_numbers(cublasOperation_t op, cublasFillMode_t lower) {
  const std::vector<int> counts = {5, 6, 7};
  std::map<cublasOperation_t, int> by_operation = {{CUBLAS_OP_T, 3}};
  const bool is_upper = lower;
  const int number = static_cast<int>(op);
  expect(op == 1 && op != 0 && op > 0 && op * 2 + lower == 2 && !is_upper && !lower, __LINE__);
  expect(counts[op] == 6 && counts[number] == 6 && by_operation[op] == 3 && stored(op) == 1, __LINE__);
  expect(lower < CUBLAS_FILL_MODE_UPPER && op < CUBLAS_OP_C, __LINE__);
  expect(letter(CUBLAS_OP_N) == 'N' && letter(op) == 'T' && letter(CUBLAS_OP_C) == 'C', __LINE__);
  int* out;
  cudaMallocManaged(&out, sizeof *out);
  choose<<<1, 1>>>(op, CUBLAS_SIDE_LEFT, out);
  cudaDeviceSynchronize();
  expect(*out == 12 && !(out && lower), __LINE__);
}

void round_trips() {
  int count = 0, attribute = CUBLAS_OP_T;
  for (int each = CUBLAS_OP_N; each <= CUBLAS_OP_C; ++each) count += letter((cublasOperation_t)each) == "NTC"[count];
  cublasOperation_t copied;
  std::memcpy(&copied, &attribute, sizeof copied);
  expect(count == 3 && copied == CUBLAS_OP_T && triangle(CUBLAS_FILL_MODE_LOWER) == 0, __LINE__);
}

void zeroes() {
  cublasOperation_t braced{}, assigned = {}, made = cublasOperation_t(), several[2] = {};
  Product product = {4};
  expect(Triangle().fill == CUBLAS_FILL_MODE_LOWER, __LINE__);
  expect(braced == CUBLAS_OP_N && assigned == CUBLAS_OP_N && made == CUBLAS_OP_N, __LINE__);
  expect(last_used == CUBLAS_OP_N && product.left == CUBLAS_OP_N && letter(several[1]) == 'N', __LINE__);
}

int main() {
  from_numbers(1);
  to_numbers(CUBLAS_OP_T, CUBLAS_FILL_MODE_LOWER);
  round_trips();
  zeroes();
  std::puts(failures ? "FAIL" : "PASS");
}
