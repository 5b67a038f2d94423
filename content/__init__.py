"""The built-in pack: the YAML files in this folder."""
