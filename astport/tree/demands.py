"""The node for what code asks of a GPU. libclang alone fills it."""

from __future__ import annotations

from astport.tree.nodes import Node, node_class

LAUNCH = "<<<"


@node_class
class Demand(Node):
    """What a launch, a runtime call or a device function needs, as far as constants show it.

    It is named by the call, and anchored there. A function's is named and anchored by its largest variable.
    Its span is empty, at the use of any macro that holds the call.
    """

    shared: int = 0  # bytes a block, static and dynamic
    grid: int = 0  # threads along x
    stack: int = 0  # bytes a thread
    largest: int = 0  # bytes of the variable that names it
    function: str = ""  # the device function, if it is one that asks
    is_certain: bool = True  # false if a variable that it counts on may have another value by then
    is_open: bool = False  # it raises CUDA's limit of shared memory to a size that constants do not show
