import sys

excludedimports = [] if sys.platform == "linux" else ["tkinter"]  # only there can the clipboard need it
