"""What will not port, and how much does. Each format is a module here with a `render` function."""

from astport.report.audit.result import Audit

__all__ = ["Audit"]
