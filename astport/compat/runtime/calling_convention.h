// CUDA marks its callbacks and entry points with macros such as CUDART_CB. They mean __stdcall on
// 32-bit Windows, where HIP does not run, and nothing elsewhere.
#ifndef ASTPORT_CALLING_CONVENTION_H
#define ASTPORT_CALLING_CONVENTION_H

#define ASTPORT_CALL

#endif
