"""What a port is for: the ROCm release, the catalog and the profile."""
