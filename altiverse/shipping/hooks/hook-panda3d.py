"""Panda3D loads its drivers by name. Its FFmpeg, Assimp and software renderer, 38 MB, are left out."""

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs

_PLUGINS = ("pandagl", "p3headlessgl", "p3openal_audio", "pandaegg", "p3ptloader")

binaries = collect_dynamic_libs("panda3d", search_patterns=[f"lib{name}.*" for name in _PLUGINS])
datas = collect_data_files("panda3d", includes=["etc", "models"])
