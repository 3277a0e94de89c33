#include <hip/hip_runtime.h>
#include <cstdio>
#include <dlfcn.h>
#include <hip/hiprtc.h>

static const char* kSource =
    "#include <cuda_fp16.h>\n"  // expect: CUDA_IN_STRING
    "__global__ void k(int* p) { *p = __shfl_sync(~0u, *p, 0); }";  // expect: CUDA_IN_STRING

void* find(void* library, const char* name) { return dlsym(library, name); }

void load() {
  void* library = dlopen("libcudart.so.12", RTLD_NOW);  // expect: CUDA_IN_STRING
  dlsym(library, "cudaMemcpy");  // expect: CUDA_IN_STRING
  find(library, "cuInit");  // expect: CUDA_IN_STRING
  dlsym(library, "cudaLikeButOurs");
  puts("cudaMemcpy failed");
  hiprtcProgram program;
  hiprtcCreateProgram(&program, kSource, "k.cu", 0, nullptr, nullptr);  // expect: RUN_TIME_CODE
}
