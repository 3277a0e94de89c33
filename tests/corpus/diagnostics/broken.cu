void before() { cudaDeviceSynchronize(); }
void broken() {
  int x = undeclared(cudaGetLastError());  // expect: PARSE_ERROR
  cudaStream_t stream = ;  // expect: PARSE_ERROR
}
void after() { cudaDeviceReset(); }
