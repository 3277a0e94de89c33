"""The catalog that a set of options asks for."""

from __future__ import annotations

from astport.catalog import Catalog
from astport.options import Options
from astport.profile import load_profile
from astport.rocm import default_version


def load_catalog(options: Options) -> Catalog:
    profile = load_profile(options)
    return Catalog.load(options.rocm or default_version(), profile.libs, profile.mappings)
