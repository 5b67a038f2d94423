hiddenimports = ["altiverse.app.brains.__main__"]
