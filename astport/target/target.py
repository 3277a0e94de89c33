"""The catalog that a set of options asks for."""

from __future__ import annotations

from astport.model.options import Options
from astport.target.catalog import Catalog
from astport.target.profile import load_profile
from astport.target.rocm import default_version


def load_catalog(options: Options) -> Catalog:
    profile = load_profile(options)
    return Catalog.load(options.rocm or default_version(), profile.libs, profile.mappings)
