"""Tells whether giving a name a new spelling would change what some code means."""

from __future__ import annotations

from astport.model import display
from astport.passes.file import File


def collision(file: File, offset: int, old: str, new: str) -> str:
    """Why this use of the project's name `old` cannot be spelled `new`; empty if it can."""
    rivals = sorted(map(display, file.profile.rivals[old.encode()]))
    if hiding := next((word for word in rivals if is_hidden(file, offset, word)), None):
        return f"`{hiding}` is declared in this scope"
    places = _places(file, old)
    if places and file.catalog.is_hip_name(new):
        return "that is one of ROCm's names"
    for rival in rivals:
        for scope, is_global in _places(file, rival):
            if any(_meet(file, rival, (scope, is_global), place) for place in places):
                return f"the project also declares `{scope and scope + '::'}{rival}`"
    return ""


def is_hidden(file: File, offset: int, word: str) -> bool:
    """Whether the name at an offset, if it were spelled `word`, would find a local or a member."""
    visible = (
        each for each in file.tree.scopes.visible(word, offset) if not file.platforms.amd_only(each.at)
    )
    is_own = any(not each.is_global or "::" in each.name for each in visible)
    return is_own and file.source.before(file.source.token_at(offset)) not in (b".", b"->", b"::")


def _places(file: File, name: str) -> list[tuple[str, bool]]:
    """Each scope in which the project declares a name, and whether that is a namespace."""
    declared = ((*each.rpartition("::"), is_global) for each, is_global in file.context.declared)
    return [(scope, is_global) for scope, _, last, is_global in declared if last == name]


def _meet(file: File, rival: str, theirs: tuple[str, bool], ours: tuple[str, bool]) -> bool:
    """Whether two declarations would be one, or one would hide the other."""
    if theirs == ours or (theirs == ("", True) and rival.encode() in file.macros.by_name):
        return True
    (outer, is_namespace), (inner, _) = sorted((theirs, ours))
    return is_namespace and theirs[1] == ours[1] and f"{inner}::".startswith(f"{outer}::" if outer else "")
