#include <cstddef>

struct Body { float3 velocity; int tag; double4 position; };
typedef struct { long4 key; char flag; } Padded;
struct Whole { double4 position, velocity; };
struct Outer { int count; Whole items[2]; };
struct Derived : Whole { int more; };
template <class T>
struct Tagged { int tag; T value; };
#define DECLARE(Name, Type) struct Name { short tag; Type value; };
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
