"""Which headers the compat folder stands in for on HIP's include path, and what each of them includes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from astport.analysis.units import Unit
from astport.model import display
from astport.model.plan import RUNTIME
from astport.planning.compat_bundle import installed_headers
from astport.target.behaviour import BEHAVIOUR
from astport.target.catalog import Catalog, Status

_SYSTEM_HEADER = re.compile(BEHAVIOUR["portable"]["system-headers"])
_ROCM_HEADER = re.compile(BEHAVIOUR["portable"]["rocm-headers"])
# The macro that each language defines, from the widest language to the narrowest.
_CONDITIONS = {"c": "", "c++": "__cplusplus", "cuda": "__HIPCC__"}

# By forwarder, and under None for the header of names: each header, with the macro that it is included under.
Placement = defaultdict[str | None, dict[str, str]]


def outside_names(unit: Unit) -> set[str]:
    return {display(mention.name) for mention, _ in unit.reach.outside if not mention.is_for_nvidia}


def forwarders_of(catalog: Catalog, names: Iterable[str]) -> dict[str, str]:
    """The toolkit's and ROCm's headers among these, each with the header that it leads to."""
    return {name: target for name in sorted(names) if (target := _target_of(catalog, name))}


def includes_a_library(catalog: Catalog, unit: Unit) -> bool:
    """Whether it includes an installed header that is neither the system's, the toolkit's nor ROCm's."""
    outside = {
        (display(mention.name), found) for mention, found in unit.reach.outside if not mention.is_for_nvidia
    }
    return any(
        (found or not _SYSTEM_HEADER.fullmatch(name))
        and not (catalog.header(name) or name.startswith("hip/") or _target_of(catalog, name))
        for name, found in outside
    )


def place(needs: Mapping[Unit, Collection[str]], forwarders: Mapping[str, str]) -> Placement:
    """A header that builds on a library goes with that library's, so that other units need not compile it."""
    placed: Placement = defaultdict(dict)
    included = {unit: outside_names(unit) for unit in needs}
    libraries = {name: _libraries_of(target) for name, target in forwarders.items()}
    for need in set().union(*needs.values()):
        units, own = [unit for unit in needs if need in needs[unit]], _libraries_of(need)
        languages = {unit.command.language for unit in units}
        names = [
            name for name, target in forwarders.items() if need == target != RUNTIME or own & libraries[name]
        ]
        for name in names if all(not included[unit].isdisjoint(names) for unit in units) else [None]:
            placed[name][need] = next(
                macro for language, macro in _CONDITIONS.items() if language in languages
            )
    return placed


def seen_in(language: str, needs: Mapping[str, str]) -> set[str]:
    """Those of the placed headers that a unit of this language includes."""
    macros = list(_CONDITIONS.values())
    return {
        need for need, macro in needs.items() if macros.index(macro) <= macros.index(_CONDITIONS[language])
    }


def _target_of(catalog: Catalog, name: str) -> str | None:
    symbol = catalog.header(name)
    if ".." in name.split("/") or (symbol and symbol.status is Status.UNSUPPORTED):
        return None
    if symbol is None:
        return f"<{name}>" if _ROCM_HEADER.fullmatch(name) else None
    return symbol.compat or (f"<{symbol.hip_name}>" if symbol.hip_name else RUNTIME)


def _libraries_of(need: str) -> set[str]:
    """The folders of ROCm's libraries, beyond HIP's own, whose headers this one includes."""
    return {name.partition("/")[0] for name in installed_headers([need]) if _ROCM_HEADER.fullmatch(name)} - {
        "hip"
    }
