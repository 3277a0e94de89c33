"""What a pass knows beyond the file itself."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from astport.model.options import Options
from astport.target.catalog import Catalog
from astport.target.profile import Profile
from astport.text import Macro, Source


@dataclass(frozen=True)
class Target:
    """What the port is for. It is the same for every file of a run."""

    options: Options
    catalog: Catalog
    amd_macros: tuple[bytes, ...] = ()  # the project's own switches that every AMD build defines
    profile: Profile = field(default_factory=Profile)


# What makes a function one in the port: its name, its scopes, its name as written, its parameters' types.
Identity = tuple[bytes, tuple[bytes, ...], bytes, tuple[bytes, ...]]


class Definition(NamedTuple):
    """A project's macro, apart from its file."""

    name: bytes
    parameters: tuple[bytes, ...] | None
    body: tuple[bytes, ...]

    @classmethod
    def of(cls, source: Source, macro: Macro) -> Definition:
        return cls(macro.name, macro.parameters, tuple(source.run(macro.body)))


class Premises(NamedTuple):
    """What the project's own HIP support, in other files, means for the conditions of this one."""

    defined: tuple[bytes, ...] = ()  # HIP switches that the port has on
    amd_macros: tuple[bytes, ...] = ()  # macros that only HIP paths define
    values: tuple[tuple[bytes, int | None], ...] = ()  # others whose value on AMD is known; None: undefined
    is_hip: bool = False  # only HIP paths include it
    is_taken: bool = False  # and the port takes one of them


NO_PREMISES = Premises()


class Setting(NamedTuple):
    """A file's place in its project, gathered from the units that reach it.

    It is part of the key of the file's cached result, so its collections are sorted, and hold only
    what bears on words that the file has.
    """

    is_unit: bool = False
    languages: tuple[str, ...] = ("cuda",)
    sms: tuple[int, ...] = (80,)  # each unit's highest architecture
    cuda_version: int = 12000
    has_driver_header: bool = True  # false only if no unit includes cuda.h
    warp_modes: tuple[str, ...] = ("32",)  # "32", "native" or both
    needs_runtime: bool = False  # nvcc put its runtime header right before this file
    is_built_as_hip: bool = False  # its units reach the project's own shim, which brings the runtime
    premises: Premises = NO_PREMISES
    is_fragment: bool = False  # included inside braces, where it cannot include a header itself
    inherited_needs: tuple[str, ...] = ()  # the headers that its fragments need
    compat_folder: str = "astport_compat"  # as the file's port reaches it
    project_includes: tuple[bytes, ...] = ()  # the names in its #includes that are the project's files
    macros: tuple[Definition, ...] = ()  # those that it uses, directly or through others
    namespace_aliases: tuple[tuple[bytes, bytes], ...] = ()
    kernels: tuple[tuple[bytes, bytes], ...] = ()  # the name and namespace of those that it mentions
    declared: tuple[tuple[str, bool], ...] = ()  # the project's own watched names, and whether global
    declared_by_tokens: tuple[bytes, ...] = ()  # the same, at global scope in code that has no AST too
    guards: tuple[tuple[bytes, bytes], ...] = ()  # include guards that get a new name, and that name
    undefined_on_amd: tuple[bytes, ...] = ()  # macros that only the project's NVIDIA branches define
    supplied_on_amd: tuple[bytes, ...] = ()  # CUDA names that the project's own AMD branches define
    runtime_overloads: tuple[Identity, ...] = ()  # for cudaError_t, of functions that it names
    # The pieces of its macros that are pasted into CUDA names, each with its new spelling.
    pasted: tuple[tuple[tuple[bytes, bytes, int, bool], bytes], ...] = ()
