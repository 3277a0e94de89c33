"""Device code: warps, intrinsics, attributes and scheduling."""
