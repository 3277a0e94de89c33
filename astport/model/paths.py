"""Where astport's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# Inside the package in a wheel, beside it in a checkout.
MAPPINGS = PACKAGE / "mappings" if (PACKAGE / "mappings").is_dir() else PACKAGE.parent / "mappings"
COMPAT_HEADERS = PACKAGE / "compat"
