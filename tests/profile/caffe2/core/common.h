#ifndef CAFFE2_CORE_COMMON_H_
#define CAFFE2_CORE_COMMON_H_

#include <stdexcept>
#include <string>

#define CAFFE_ENFORCE(condition, message) \
  if (!(condition)) throw std::runtime_error(message)

#endif  // CAFFE2_CORE_COMMON_H_
