#pragma once

inline void fill_with_ones(float* value) { memset(value, 0xff, sizeof *value); }
