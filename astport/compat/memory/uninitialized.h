// Storage for a __shared__ variable whose type has a constructor, which nvcc skips and clang rejects.
#ifndef ASTPORT_UNINITIALIZED_H
#define ASTPORT_UNINITIALIZED_H

#ifdef __HIPCC__

namespace astport {

template <class Type>
union uninitialized {
  Type value;

  __attribute__((device)) uninitialized() {}
  __attribute__((device)) ~uninitialized() {}
};

}  // namespace astport

#endif  // __HIPCC__
#endif  // ASTPORT_UNINITIALIZED_H
