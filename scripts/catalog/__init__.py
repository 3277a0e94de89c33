"""Builds `mappings/` from NVIDIA's and ROCm's headers and from the name pairs that AMD publishes."""
