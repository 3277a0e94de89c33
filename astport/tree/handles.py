"""What a template's signature says of the handles, such as CUdeviceptr, that it is given."""

from __future__ import annotations

from collections.abc import Iterable

from astport.target.behaviour import HANDLES
from astport.tree.nodes import Declaration
from astport.tree.types import Type


def computes_with_integers(function: Declaration, arguments: Iterable[Type]) -> bool:
    """Whether it is a template such as `T align(T)`, whose callers pass integers in place of handles.

    They cannot if it deduces `T` from what holds a handle, as `T first(const std::vector<T>&)` does.
    """
    result = function.type.inner
    if not (function.is_global and result and result.is_substituted):
        return False
    return not any(
        any(part.is_substituted for part in parameter.parts())
        and any(part.named(HANDLES) for part in argument.parts())
        for parameter, argument in zip(function.type.arguments, arguments, strict=False)
        if not argument.value.is_number
    )
