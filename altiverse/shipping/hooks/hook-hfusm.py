"""Takes scikit-fuzzy's membership functions without the package's `__init__`, which would bring SciPy."""

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

excludedimports = ["skfuzzy"]
datas = collect_data_files("skfuzzy", include_py_files=True, includes=["membership/*.py"])
datas += copy_metadata("scikit-fuzzy")
