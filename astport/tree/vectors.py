"""The nodes for where a vector's layout and its members matter. Only libclang fills them."""

from __future__ import annotations

from typing import NamedTuple

from astport.tree.nodes import Node, node_class


class Field(NamedTuple):
    """A field or a base, as CUDA lays it out."""

    offset: int
    alignment: int
    held: frozenset[str]  # the records, of those aligned to 16 bytes or more, that it is, or holds by value


@node_class
class Record(Node):
    """A struct, class or union that is aligned to 16 bytes or more, anchored at its first token."""

    size: int = 0
    fields: tuple[Field, ...] = ()
    has_wider_field: bool = False  # one is aligned to more than 16 bytes


@node_class
class Component(Node):
    """`v.x` where it may be part of a constant expression, anchored at the member. Its child is `v`."""

    is_read: bool = False  # it is const, or is converted to a value
