"""Reads what a user gives as input (a compile database, a folder or files) and writes the ported database."""

from astport.compdb.command import Command, IncludeDir
from astport.compdb.database import DATABASE_NAME, read_database
from astport.compdb.ported import hip_entry
from astport.compdb.project import Project, is_excluded, load_project

__all__ = [
    "DATABASE_NAME",
    "Command",
    "IncludeDir",
    "Project",
    "hip_entry",
    "is_excluded",
    "load_project",
    "read_database",
]
