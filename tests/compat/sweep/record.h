// What NVIDIA's side and the ported side share: how operands are read, and how results are written.
#pragma once
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp8.h>
#include <math_constants.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <type_traits>

using Bits = unsigned long long;

template <class Type>
__host__ __device__ Type operand(const Bits& bits) {
  Type value;
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(Type));
  return value;
}

// Each number of a result becomes its bits and a letter for its type, as in Python's `struct`.
struct Record {
  Bits* words;
  char* letters;

  template <class Type>
  __host__ __device__ void number(const Type& value, char letter) {
    *words = 0;
    __builtin_memcpy(words++, &value, sizeof(Type));
    *letters++ = letter;
  }
  template <class Type, std::enable_if_t<std::is_integral<Type>::value, int> = 0>
  __host__ __device__ void operator()(Type value) {
    number(value, std::is_same<Type, bool>::value ? '?' : (std::is_signed<Type>::value ? "bh i   q" : "BH I   Q")[sizeof(Type) - 1]);
  }
  __host__ __device__ void operator()(float value) { number(value, 'f'); }
  __host__ __device__ void operator()(double value) { number(value, 'd'); }
  __host__ __device__ void operator()(__half value) { number(value, 'e'); }
  __host__ __device__ void operator()(__nv_bfloat16 value) { number(value, 'E'); }
  template <class Pair, class = decltype(std::declval<Pair>().y)>
  __host__ __device__ void operator()(const Pair& pair) {
    (*this)(pair.x);
    (*this)(pair.y);
  }
};

// Reads each probe's operands from the standard input, and writes a count, the letters and the bits.
template <class Run>
void answer(int probes, Bits* in, Record* out, Run run) {
  const Record start = *out;
  for (int probe = 0; probe < probes && fread(in, sizeof(Bits), ROWS * ARITY, stdin); ++probe) {
    *out = start;
    run(probe);
    const Bits count = out->words - start.words;
    fwrite(&count, sizeof(Bits), 1, stdout);
    fwrite(start.letters, 1, count, stdout);
    fwrite(start.words, sizeof(Bits), count, stdout);
  }
}
