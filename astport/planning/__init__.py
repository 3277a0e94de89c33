"""Turns the index of a project into a `Plan`: modes, the include graph, layouts and compat headers."""
