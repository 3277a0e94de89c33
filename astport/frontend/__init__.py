"""The only code that imports libclang. It runs in workers, so that a crash costs one unit."""
