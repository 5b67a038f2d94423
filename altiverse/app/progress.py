"""A World now loads its kernels, and shows any compiling, by itself."""

from altiverse.startup.loading import load_kernels as warm_up

__all__ = ["warm_up"]
