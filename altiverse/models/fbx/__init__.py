"""FBX 7.x, converted to glTF in memory so that both formats are normalised by the same code."""
