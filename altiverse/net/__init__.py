"""The protocol, the relay, and the format of recordings. Nothing here knows a World or imports numba."""
