from PyInstaller.utils.hooks import collect_data_files, copy_metadata

datas = collect_data_files("ursina", excludes=["**/*.blend", "**/*.psd", "editor"])
datas += copy_metadata("panda3d-gltf")  # its entry points are how Panda3D finds a loader for .glb
excludedimports = ["tkinter"]
