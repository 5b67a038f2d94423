from PyInstaller.utils.hooks import copy_metadata

from altiverse.shipping.collect import baked_files, own_files, rehearsals

datas = [*own_files(), *baked_files(), *copy_metadata("altiverse")]
hiddenimports = [*rehearsals(), "altiverse.shipping.launch", "face.lipsync.worker", "altiverse.sharing.parser"]
# The built-in avatar is shipped ready made, which spares the build SciPy.
excludedimports = ["altiverse.figure.assembly", "matplotlib", "prometheus_client"]
