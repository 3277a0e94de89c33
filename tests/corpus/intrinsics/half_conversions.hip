// Conversions of half and bfloat16 that HIP has with other results, or on one side only, however they are written.
#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include "astport_compat/half/bfloat16_conversions.h"
#include "astport_compat/half/cast_operand.h"
#include "astport_compat/half/conversions.h"
#include <cstdint>
#include <cstdio>

#define TO_BYTE(x) static_cast<uint8_t>(x)
#define PIXEL(x) make_uchar2(x, x)
#define REST(x) (float(x) - int(x))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))

template <class To, class From>
__host__ __device__ To narrow(From value) { return astport::cast_operand<To>(value); }

template <class Type>
__host__ __device__ void keep(Type* place, Type value) { *place = value; }

template <class To, class From>
__device__ To kept(From value) {
  To place;
  keep<To>(&place, astport::clamping(value));
  return place;
}

template <class Type>
__host__ __device__ Type through_memory(volatile Type* slot, int start) {
  Type sum;
  sum = astport::cast_operand<decltype((sum))>(start);
  *slot = astport::cast_operand<decltype((*slot))>(sum);
  sum = astport::cast_operand<decltype((sum))>(*slot);
  return sum;
}

__host__ __device__ bool holds(half high, half low, __hip_bfloat16 huge, int odd) {
  const unsigned char top = astport::half2uchar_rz(high);
  signed char bottom;
  bottom = astport::half2char_rz(low);
  const __hip_bfloat16 rounded = astport::int2bfloat16_rn(odd), one = 1;
  half bits;
  bits = static_cast<const __half_raw&>(__half_raw{astport::half_bits(0x3c00)});
  const unsigned char larger = astport::half2uchar_rz(LARGER(high, low));
  const char2 pair = {astport::half2char_rz(high), astport::half2char_rz(low)};
  half slot;
  float other;
  return top == 255 && bottom == -128 && (unsigned)astport::half2uint_rz(low) == 0 && int(astport::bfloat162int_rz(huge)) == INT32_MAX && TO_BYTE(astport::half2uchar_rz(low)) == 0 &&
         TO_BYTE(7.f) == 7 && PIXEL(astport::clamping(high)).y == 255 && PIXEL(3).x == 3 && narrow<short>(huge) == 32767 &&
         narrow<float>(low) == -300 && float(narrow<__hip_bfloat16>(odd)) == float(rounded) &&
         float(rounded) == 0x1.02p25f && float(narrow<__hip_bfloat16>(257 + 1e-9)) == 258 &&
         REST(astport::clamping(high)) == .5f && larger == 255 && pair.x == 127 && pair.y == -128 &&
         float(bits) == float(one) && float(through_memory(&slot, 5)) == through_memory(&other, 5);
}

__global__ void run(bool* ok, half high, half low, __hip_bfloat16 huge, int odd) {
  __shared__ half storage;
  volatile half* slot = &storage;
  const auto store = [=](half value) { *slot = static_cast<const __half_raw&>(value); };
  store(high);
  half read;
  read = *slot;
  *ok = holds(read, low, huge, odd) && kept<unsigned char>(high) == 255 && float(kept<half>(low)) == -300 &&
        kept<float>(high) == 300.5f && kept<short>(huge) == 32767 && kept<int>(2.5f) == 2;
}

int main() {
  bool* ok;
  hipMallocManaged(&ok, sizeof(bool));
  const int odd = (257 << 17) + 1;
  hipLaunchKernelGGL(run, dim3(1), dim3(1), 0, 0, ok, static_cast<half>(300.5f), static_cast<half>(-300.f), static_cast<__hip_bfloat16>(1e30f), odd);
  hipDeviceSynchronize();
  puts(*ok && holds(300.5f, -300.f, 1e30f, odd) ? "PASS" : "FAIL");
}
