from PyInstaller.utils.hooks import collect_dynamic_libs

binaries = collect_dynamic_libs("opuslib_next")
