#include <hip/hip_runtime.h>
#include <hip/hiprtc.h>
#include <string>
#include <vector>

std::string read_file(const char* path);

void compile_and_load(hiprtcProgram program, hipModule_t module) {
  const std::string plain = "extern \"C\" __global__ void twice(int* p) { p[threadIdx.x] *= 2; }";
  hiprtcCreateProgram(&program, plain.c_str(), "twice.cu", 0, nullptr, nullptr);
  std::vector<char> image(1 << 16);
  hiprtcGetCode(program, image.data());
  hipModuleLoadData(&module, image.data());
  hipModuleLoad(&module, "twice.hsaco");
}

void cannot_work(hiprtcProgram program, hipModule_t module, const char* path) {
  const std::string text = read_file(path);
  hiprtcCreateProgram(&program, text.c_str(), path, 0, nullptr, nullptr);  // expect: RUN_TIME_CODE
  hiprtcCreateProgram(&program, "__global__ void k() { asm(\"exit;\"); }", path, 0, 0, 0);  // expect: RUN_TIME_CODE
  const char* options[] = {"--gpu-architecture=compute_80"};  // expect: CUDA_IN_STRING
  hiprtcCompileProgram(program, 1, options);
  hipModuleLoadData(&module, text.c_str());  // expect: RUN_TIME_CODE
  hipModuleLoad(&module, "twice.fatbin");  // expect: RUN_TIME_CODE
}
