#define VOTE(kind, predicate) __##kind##_sync(0xffffffff, predicate)

__global__ void votes(unsigned* out) { *out = VOTE(ballot, threadIdx.x < 3) + VOTE(any, *out); }
