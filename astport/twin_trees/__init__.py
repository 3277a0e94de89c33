"""Compares a HIP tree that is kept by hand with its CUDA tree. It reads tokens, so it needs no build."""

from astport.twin_trees.drift import Drift, compare

__all__ = ["Drift", "compare"]
