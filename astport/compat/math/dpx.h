// CUDA's dynamic-programming intrinsics: minima and maxima of three values, or of a sum and a value.
#ifndef ASTPORT_DPX_H
#define ASTPORT_DPX_H

#include "packed_integers.h"

namespace astport {

// `result` is written for the parts x, y and z, of type Part.
#define ASTPORT_WHOLE(name, Type, result)                                      \
  ASTPORT_FUNCTION bits::Type name(bits::Type x, bits::Type y, bits::Type z) { \
    using namespace bits;                                                      \
    using Part = Type;                                                         \
    return Part(result);                                                       \
  }
#define ASTPORT_PAIR(name, Type, result)                                       \
  ASTPORT_FUNCTION unsigned name(unsigned a, unsigned b, unsigned c) {         \
    using namespace packed;                                                    \
    using Part = Type;                                                         \
    return each<Part>(a, b, c, [](Part x, Part y, Part z) { return result; }); \
  }
// The _relu forms give 0 for a negative result.
#define ASTPORT_OF_THREE(name, result)                       \
  ASTPORT_WHOLE(name##_s32, s32, result)                     \
  ASTPORT_WHOLE(name##_u32, u32, result)                     \
  ASTPORT_PAIR(name##_s16x2, s16, result)                    \
  ASTPORT_PAIR(name##_u16x2, u16, result)                    \
  ASTPORT_WHOLE(name##_s32_relu, s32, most<Part>(result, 0)) \
  ASTPORT_PAIR(name##_s16x2_relu, s16, most<Part>(result, 0))

ASTPORT_OF_THREE(vimax3, most(most(x, y), z))
ASTPORT_OF_THREE(vimin3, least(least(x, y), z))
ASTPORT_OF_THREE(viaddmax, most(Part(u32(x) + u32(y)), z))
ASTPORT_OF_THREE(viaddmin, least(Part(u32(x) + u32(y)), z))

ASTPORT_FUNCTION int vimax_s32_relu(int a, int b) { return vimax3_s32_relu(a, b, b); }
ASTPORT_FUNCTION int vimin_s32_relu(int a, int b) { return vimin3_s32_relu(a, b, b); }
ASTPORT_FUNCTION unsigned vimax_s16x2_relu(unsigned a, unsigned b) { return vimax3_s16x2_relu(a, b, b); }
ASTPORT_FUNCTION unsigned vimin_s16x2_relu(unsigned a, unsigned b) { return vimin3_s16x2_relu(a, b, b); }

// These also tell whether the first argument was chosen, as it is in a tie.
#define ASTPORT_CHOOSE(which, sign, Whole, test)                                                       \
  ASTPORT_FUNCTION Whole vib##which##_##sign##32(Whole a, Whole b, bool* first) {                      \
    *first = a test b;                                                                                 \
    return *first ? a : b;                                                                             \
  }                                                                                                    \
  ASTPORT_FUNCTION unsigned vib##which##_##sign##16x2(unsigned a, unsigned b, bool* high, bool* low) { \
    *high = packed::part<bits::sign##16>(a, 1) test packed::part<bits::sign##16>(b, 1);                \
    *low = packed::part<bits::sign##16>(a, 0) test packed::part<bits::sign##16>(b, 0);                 \
    return v##which##sign##2(a, b);                                                                    \
  }
ASTPORT_CHOOSE(max, s, int, >=)
ASTPORT_CHOOSE(max, u, unsigned, >=)
ASTPORT_CHOOSE(min, s, int, <=)
ASTPORT_CHOOSE(min, u, unsigned, <=)

#undef ASTPORT_CHOOSE
#undef ASTPORT_OF_THREE
#undef ASTPORT_PAIR
#undef ASTPORT_WHOLE

}  // namespace astport

#endif  // ASTPORT_DPX_H
