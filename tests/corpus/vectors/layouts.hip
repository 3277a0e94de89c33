#include <hip/hip_runtime.h>
#include <cstddef>

_Pragma("pack(push, 16)") struct Body { float3 velocity; int tag; double4 position; }; _Pragma("pack(pop)")
_Pragma("pack(push, 16)") typedef struct { long4 key; char flag; } Padded; _Pragma("pack(pop)")
struct Whole { double4 position, velocity; };
_Pragma("pack(push, 16)") struct Outer { int count; Whole items[2]; }; _Pragma("pack(pop)")
_Pragma("pack(push, 16)") struct Derived : Whole { int more; }; _Pragma("pack(pop)")
_Pragma("pack(push, 16)") template <class T>
struct Tagged { int tag; T value; }; _Pragma("pack(pop)")
#define DECLARE(Name, Type) _Pragma("pack(push, 16)") struct Name { short tag; Type value; }; _Pragma("pack(pop)")
DECLARE(Declared, ulonglong4)
struct Narrow { char tag; double2 value; float4 other; };
struct Mixed { char tag; double4 value; alignas(64) int line; };  // expect: LAYOUT_DIFFERS

static_assert(sizeof(Body) == 48 && offsetof(Body, position) == 16, "");
static_assert(sizeof(Padded) == 48 && sizeof(Outer) == 144 && sizeof(Derived) == 80, "");
static_assert(sizeof(Declared) == 48 && sizeof(Narrow) == 48, "");

__global__ void advance(Tagged<double4>* tagged, Tagged<float>* plain) {
  static_assert(sizeof(*tagged) == 48 && sizeof(*plain) == 8, "");
  tagged->value.w = plain->value;
}
