"""The catalog that a set of options asks for."""

from __future__ import annotations

from astport.catalog import Catalog
from astport.options import Options
from astport.profile import load_profile
from astport.rocm import installed_rocm

DEFAULT_ROCM = "6.4"


def load_catalog(options: Options) -> Catalog:
    installed = installed_rocm()
    rocm = options.rocm or (installed.version if installed else DEFAULT_ROCM)
    profile = load_profile(options)
    return Catalog.load(rocm, profile.libs, profile.mappings)
