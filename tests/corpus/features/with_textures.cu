// options: arch="gfx1100"
__global__ void sample(cudaTextureObject_t image, float* out) { *out = tex2D<float>(image, 0, 0); }
