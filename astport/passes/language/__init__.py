"""Where nvcc's C++ and clang's differ, and what HIP's headers add to the language."""
