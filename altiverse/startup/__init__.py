"""Has every kernel ready before play begins, so that none is compiled or read from disk in mid-game.

A rehearsal is a module whose `rehearse()` calls each kernel with the types that play does. The cache keeps a plan of
what it called. While the plan and its kernels are there, a start only loads them. Otherwise workers compile them.
"""
