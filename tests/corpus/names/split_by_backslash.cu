// A backslash at a line's end joins the two lines before there are any tokens.
#define RELEASE(p) cudaFr\
ee(p)

cudaError_t work(void** data) {
  cudaMal\
loc(data, 4);
#if 0
  cudaDevice\
Synchronize();
#endif
  return RELEASE(*data);
}
