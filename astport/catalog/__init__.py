"""What is known about each CUDA name and header: its HIP twin, or what to do without one."""

from astport.catalog.catalog import Catalog
from astport.catalog.signature import Signature
from astport.catalog.symbol import Kind, Status, Symbol
from astport.paths import MAPPINGS

__all__ = ["MAPPINGS", "Catalog", "Kind", "Signature", "Status", "Symbol"]
