"""Reads what a user gives as input (a compile database, a folder or files), and the settings."""

from astport.inputs.database import DATABASE_NAME, read_database
from astport.inputs.project import Project, is_excluded, load_project
from astport.model.command import Command, IncludeDir

__all__ = [
    "DATABASE_NAME",
    "Command",
    "IncludeDir",
    "Project",
    "is_excluded",
    "load_project",
    "read_database",
]
