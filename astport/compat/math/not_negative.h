// For a float that is converted to an unsigned integer, which on an NVIDIA GPU is 0 if the float is negative.
#ifndef ASTPORT_NOT_NEGATIVE_H
#define ASTPORT_NOT_NEGATIVE_H

namespace astport {

// Unlike fmax, this serves constant expressions too.
template <class Float>
constexpr Float not_negative(Float value) {
  return value > 0 ? value : 0;
}

}  // namespace astport

#endif  // ASTPORT_NOT_NEGATIVE_H
