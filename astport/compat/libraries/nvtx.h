// NVTX's ranges and marks with attributes and domains, on ROCTX. Only the message reaches the
// profiler: ROCTX has no colours, categories, payloads or domains.
#ifndef ASTPORT_NVTX_H
#define ASTPORT_NVTX_H

#include <roctracer/roctx.h>
#include <stdint.h>

#include <mutex>
#include <set>
#include <string>

#define ASTPORT_NVTX_VERSION 3
#define ASTPORT_NVTX_EVENT_ATTRIB_STRUCT_SIZE (static_cast<uint16_t>(sizeof(astport::nvtxEventAttributes_t)))

namespace astport {

using nvtxDomainHandle_t = const std::string*;
using nvtxStringHandle_t = const std::string*;

enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };
enum nvtxMessageType_t { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII, NVTX_MESSAGE_TYPE_REGISTERED = 3 };
enum nvtxPayloadType_t {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
  NVTX_PAYLOAD_TYPE_INT32,
  NVTX_PAYLOAD_TYPE_FLOAT,
};

struct nvtxEventAttributes_t {
  uint16_t version;
  uint16_t size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType;
  int32_t reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  union {
    const char* ascii;
    nvtxStringHandle_t registered;
  } message;
};

inline const char* message_of(const nvtxEventAttributes_t* event) {
  if (event->messageType == NVTX_MESSAGE_TYPE_REGISTERED) return event->message.registered->c_str();
  return event->messageType == NVTX_MESSAGE_TYPE_ASCII ? event->message.ascii : "";
}

// The copy lives as long as the program, as a registered string does.
inline nvtxStringHandle_t nvtxDomainRegisterStringA(nvtxDomainHandle_t, const char* text) {
  static std::mutex mutex;
  static auto* strings = new std::set<std::string>;
  const std::lock_guard<std::mutex> lock(mutex);
  return &*strings->insert(text).first;
}

inline nvtxDomainHandle_t nvtxDomainCreateA(const char* name) { return nvtxDomainRegisterStringA(nullptr, name); }
inline void nvtxDomainDestroy(nvtxDomainHandle_t) {}

inline void nvtxMarkEx(const nvtxEventAttributes_t* event) { roctxMarkA(message_of(event)); }
inline int nvtxRangePushEx(const nvtxEventAttributes_t* event) { return roctxRangePushA(message_of(event)); }
inline roctx_range_id_t nvtxRangeStartEx(const nvtxEventAttributes_t* event) {
  return roctxRangeStartA(message_of(event));
}

inline void nvtxDomainMarkEx(nvtxDomainHandle_t, const nvtxEventAttributes_t* event) { nvtxMarkEx(event); }
inline int nvtxDomainRangePushEx(nvtxDomainHandle_t, const nvtxEventAttributes_t* event) {
  return nvtxRangePushEx(event);
}
inline int nvtxDomainRangePop(nvtxDomainHandle_t) { return roctxRangePop(); }
inline roctx_range_id_t nvtxDomainRangeStartEx(nvtxDomainHandle_t, const nvtxEventAttributes_t* event) {
  return nvtxRangeStartEx(event);
}
inline void nvtxDomainRangeEnd(nvtxDomainHandle_t, roctx_range_id_t range) { roctxRangeStop(range); }

}  // namespace astport

#endif
