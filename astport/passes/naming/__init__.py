"""Renames, by the catalog and by the profile."""
