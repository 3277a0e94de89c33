// A header that avoids CUDA's declares its handles itself.
#include <hip/hip_runtime.h>
struct ihipStream_t;
typedef struct ihipEvent_t* hipEvent_t;
struct Queue { ihipStream_t* stream; hipEvent_t done; };

void wait(Queue queue) { hipStreamWaitEvent(queue.stream, queue.done, 0); }
