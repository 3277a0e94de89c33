"""Runs each device function, operator and conversion in NVIDIA's code on the CPU, and in its port."""
