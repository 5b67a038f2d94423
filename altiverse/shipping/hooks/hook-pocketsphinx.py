from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("pocketsphinx", includes=["model"], excludes=["**/en-us-phone.lm.bin"])
excludedimports = ["sounddevice"]
