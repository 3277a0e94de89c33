"""What a port is for. It is the same for every file of a run."""

from __future__ import annotations

from dataclasses import dataclass, field

from astport.model.options import Options
from astport.target.catalog import Catalog
from astport.target.profile import Profile, load_profile
from astport.target.rocm import default_version


@dataclass(frozen=True)
class Target:
    options: Options
    catalog: Catalog
    profile: Profile = field(default_factory=Profile)

    @property
    def amd_macros(self) -> tuple[bytes, ...]:
        """The project's own switches that every AMD build defines."""
        return tuple(map(str.encode, self.profile.amd_macros))


def load_catalog(options: Options) -> Catalog:
    profile = load_profile(options)
    return Catalog.load(options.rocm or default_version(), profile.libs, profile.mappings)
