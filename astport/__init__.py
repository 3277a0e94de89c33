"""astport translates CUDA to HIP. `translate`, `plan` and `audit` are its Python API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from astport.api import Translation, audit, plan, translate, twins
    from astport.model import Finding, Severity
    from astport.model.errors import AstportError, InputError, SetupError, WriteError
    from astport.model.plan import FilePlan, Plan
    from astport.report.audit import Audit

__version__ = "0.1.0"
__all__ = [
    "AstportError",
    "Audit",
    "FilePlan",
    "Finding",
    "InputError",
    "Plan",
    "SetupError",
    "Severity",
    "Translation",
    "WriteError",
    "audit",
    "plan",
    "translate",
    "twins",
]

_HOMES = {
    "api": ("Translation", "audit", "plan", "translate", "twins"),
    "model.errors": ("AstportError", "InputError", "SetupError", "WriteError"),
    "model": ("Finding", "Severity"),
    "model.plan": ("FilePlan", "Plan"),
    "report.audit": ("Audit",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Loads the API on first use, so that `import astport` and `astport --help` cost nothing."""
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"astport.{module}"), name)
        raise AttributeError(f"module 'astport' has no attribute {name!r}")
