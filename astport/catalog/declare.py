"""Headers that declare a library's names from the catalog, for when the library is not installed."""

from __future__ import annotations

from astport.catalog.catalog import Catalog


def stand_in_headers(catalog: Catalog) -> dict[str, str]:
    """The text of each stand-in header, by its include spelling."""
    return {}
