// Only a CUDA build of PyTorch has this header. It sets how symbols are exported, which no parse needs.
