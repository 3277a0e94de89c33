"""Compiles a port with the user's HIP compiler."""
