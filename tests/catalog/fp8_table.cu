// Prints what each fp8 conversion gives, so that CUDA's header and astport's can be compared.
#include <cuda_fp8.h>

#include <cmath>
#include <cstdio>

template <class Fp8, class Pair, class Four>
void print_table(__nv_fp8_interpretation_t format) {
  for (int bits = 0; bits < 256; ++bits) {
    Fp8 number;
    number.__x = bits;
    const float value = float(number);
    printf("%a %d %u %d %lld %d:", value == value ? value : -1.5e9f, int(number), unsigned(number),
           static_cast<signed char>(number), static_cast<long long>(number), bool(number));
    // Each tie with the next number, in both formats, and the doubles on either side of it.
    for (const double factor : {1.0, 17 / 16.0, 29 / 28.0, 31 / 30.0, 9 / 8.0, 15 / 14.0, 1.5, 0.5, 1e30}) {
      const double tie = value * factor;
      for (const double near : {std::nextafter(tie, -INFINITY), tie, std::nextafter(tie, INFINITY)}) {
        if (near == near) printf(" %x %x", __nv_cvt_double_to_fp8(near, __NV_NOSAT, format), Fp8(near).__x);
      }
    }
    const Four four(make_float4(1, bits, -3, 0.3f));
    printf(" %x %x %a %x\n", Pair(make_float2(bits, -2)).__x, four.__x, float4(four).y, Fp8(__half(bits / 7.f)).__x);
  }
  printf("%d\n", std::isnan(float(Fp8(NAN))));
}

int main() {
  print_table<__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3>(__NV_E4M3);
  print_table<__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2>(__NV_E5M2);
}
