#include <cstdio>
#include <hip/hip_runtime.h>

__global__ void transpose(float in[28][28], float out[28][28]) {
  out[blockIdx.x][threadIdx.x] = in[threadIdx.x][blockIdx.x];
}

__global__ void weigh(double blocks[][4][4], const unsigned char key[16]) {
  blocks[blockIdx.x][threadIdx.y][threadIdx.x] *= key[4 * threadIdx.y + threadIdx.x];
}

int main() {
  float* image = nullptr;
  hipMallocManaged(&image, 2 * 28 * 28 * sizeof(float));
  float* turned = image + 28 * 28;
  for (int i = 0; i < 28 * 28; ++i) image[i] = i;
  hipLaunchKernelGGL(transpose, dim3(28), dim3(28), 0, 0, (float(*)[28])image, (float(*)[28])turned);
  hipDeviceSynchronize();

  double(*blocks)[4][4] = nullptr;
  hipMallocManaged(&blocks, 3 * sizeof *blocks);
  unsigned char* key = nullptr;
  hipMallocManaged(&key, 16);
  for (int i = 0; i < 48; ++i) blocks[i / 16][i / 4 % 4][i % 4] = i + 0.5;
  for (int i = 0; i < 16; ++i) key[i] = 250 - 7 * i;
  hipLaunchKernelGGL(weigh, dim3(3), dim3(4, 4), 0, 0, blocks, key);
  hipDeviceSynchronize();

  bool ok = true;
  for (int i = 0; i < 28 * 28; ++i) ok = ok && turned[i] == i % 28 * 28 + i / 28;
  for (int i = 0; i < 48; ++i) ok = ok && blocks[i / 16][i / 4 % 4][i % 4] == (i + 0.5) * (250 - 7 * (i % 16));
  puts(ok ? "PASS" : "FAIL");
  return ok ? 0 : 1;
}
