"""Turns the fixes of a port into one source tree that builds for both vendors."""
