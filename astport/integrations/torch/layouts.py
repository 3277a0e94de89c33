"""Where the drop-in puts its copies: where PyTorch would, or else in a folder that can be written."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import ClassVar

from astport.integrations.torch.scope import Scope
from astport.model.plan import COMPAT_FOLDER
from astport.planning.layout import Beside

# Outside extension mode, hipify rewrites these folders of PyTorch's own repository where they are.
_IN_PLACE = ("torch/", "third_party/nvfuser/", "tools/autograd/templates/")


@dataclass(frozen=True)
class InTree(Beside):
    """The root is only what names are relative to. A just-in-time build's sources lie outside it."""

    scope: Scope = field(kw_only=True)
    is_extension: bool = field(kw_only=True)

    def holds(self, path: str) -> bool:
        return self.scope.holds(path)

    def copy_of(self, source: str) -> str:
        if not self.is_extension and os.path.relpath(source, self.root).startswith(_IN_PLACE):
            return source
        return super().copy_of(source)

    def always_copies(self, source: str) -> bool:
        return self.holds(source) and os.path.dirname(self.copy_of(source)) != os.path.dirname(source)

    def compat_folder(self, source: str) -> str:
        """By each copy, so that any part of the tree can be shipped by itself."""
        return os.path.join(os.path.dirname(self.copy_of(source)), COMPAT_FOLDER)


@dataclass(frozen=True)
class Elsewhere(InTree):
    """The copies are below `out`, and include the unchanged headers from the tree."""

    knows_include_folders: ClassVar[bool] = False

    def copy_of(self, source: str) -> str:
        return f"{self.out}{os.path.dirname(source)}/{os.path.basename(super().copy_of(source))}"

    def always_copies(self, source: str) -> bool:
        return False
