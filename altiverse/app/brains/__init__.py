"""Bodies for programs that speak JSON to a relay. The relay starts this package as a process of its own."""
