import sys

from altiverse.shipping.macos import describe_microphone_use

hiddenimports = ["_cffi_backend"]
if sys.platform == "darwin":
    describe_microphone_use()
