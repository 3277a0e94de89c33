// A header that avoids CUDA's declares its handles itself.
struct CUstream_st;
typedef struct CUevent_st* cudaEvent_t;
struct Queue { CUstream_st* stream; cudaEvent_t done; };

void wait(Queue queue) { cudaStreamWaitEvent(queue.stream, queue.done, 0); }
