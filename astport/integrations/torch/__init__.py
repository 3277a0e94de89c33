"""A drop-in for `torch.utils.hipify`. Only `install` imports torch."""

from astport.integrations.torch.call import hipify
from astport.integrations.torch.result import MARKER, CurrentState, HipifyResult

__all__ = ["MARKER", "CurrentState", "HipifyResult", "hipify", "install"]


def install() -> None:
    """Makes `torch.utils.cpp_extension`, and whatever else calls PyTorch's hipify, use astport's."""
    from importlib import import_module

    # Callers look the function up in its module each time.
    vars(import_module("torch.utils.hipify.hipify_python"))["hipify"] = hipify
