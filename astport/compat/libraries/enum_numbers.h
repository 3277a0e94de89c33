// For code that uses the numbers of enumerators whose equivalents have others.
#ifndef ASTPORT_ENUM_NUMBERS_H
#define ASTPORT_ENUM_NUMBERS_H

#ifdef __cplusplus
namespace astport {

// renumber(x, a, b, c, d) is b if x is a, d if x is c, and else x.
template <class Value>
constexpr int renumber(Value value) {
  return static_cast<int>(value);
}
template <class Value, class... Pairs>
constexpr int renumber(Value value, int from, int to, Pairs... others) {
  return static_cast<int>(value) == from ? to : renumber(value, others...);
}

// Reads an enumeration that may have been zeroed, where 0 is an enumerator only in CUDA.
template <class Enumeration>
constexpr Enumeration zero_as(Enumeration value, Enumeration first) {
  return static_cast<int>(value) == 0 ? first : value;
}

}  // namespace astport

// For files that C includes too.
#define ASTPORT_RENUMBER astport::renumber
#else
static inline int astport_renumber(int value, const int* pairs, unsigned long count) {
  for (; count; pairs += 2, count -= 2) {
    if (value == pairs[0]) return pairs[1];
  }
  return value;
}
#define ASTPORT_RENUMBER(value, ...) \
  astport_renumber(value, (const int[]){__VA_ARGS__}, sizeof((const int[]){__VA_ARGS__}) / sizeof(int))
#endif

#endif  // ASTPORT_ENUM_NUMBERS_H
