"""Piper is under the GPL, so a build has it only if this module is asked for with --hidden-import."""

from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("piper", excludes=["train", "templates", "img"])
hiddenimports = ["piper.espeakbridge"]
