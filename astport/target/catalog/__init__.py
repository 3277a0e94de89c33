"""What is known about each CUDA name and header: its HIP equivalent, or what to do without one."""

from astport.model.paths import MAPPINGS
from astport.target.catalog.catalog import Catalog
from astport.target.catalog.releases import KNOWN_RELEASES, nearest_release
from astport.target.catalog.signature import Signature
from astport.target.catalog.symbol import Kind, Status, Symbol

__all__ = [
    "KNOWN_RELEASES",
    "MAPPINGS",
    "Catalog",
    "Kind",
    "Signature",
    "Status",
    "Symbol",
    "nearest_release",
]
