"""Who made a file, and what they allow: a VRM's `meta`, or else what its `asset` says."""

import re
from typing import Any

from altiverse.models.gltf.document import convert
from altiverse.models.gltf.schema import GltfRoot
from altiverse.models.model import Credit

# What VRM 1.0 means where it is silent.
_USUAL_TERMS = {
    "avatarPermission": "onlyAuthor",
    "commercialUsage": "personalNonProfit",
    "creditNotation": "required",
    "allowRedistribution": False,
    "modification": "prohibited",
}
_NOT_TERMS = ("name", "title", "author", "authors", "version", "copyrightInformation", "thumbnailImage", "texture")


def read_credit(root: GltfRoot) -> Credit:
    ours = _member(root.extras, "altiverse")
    if isinstance(ours, list) and ours and (kept := _member(ours[0], "credit")):
        return convert(kept, Credit, "credit")
    if isinstance(meta := _member(root.extensions, "VRMC_vrm", "meta"), dict):
        meta = _USUAL_TERMS | meta
        forbids = {
            "modification": meta["modification"] not in ("allowModification", "allowModificationRedistribution"),
            # An export is a modified copy.
            "redistribution": meta["allowRedistribution"] is not True or meta["modification"] == "allowModification",
        }
    else:
        meta = _member(root.extensions, "VRM", "meta")
        if not isinstance(meta, dict):  # as Sketchfab writes them
            meta = {key: _member(root.asset.extras, key) for key in ("title", "author", "license", "source")}
        # VRoid Hub puts its terms in the address of its licence.
        said = " ".join(
            _text(meta.get(key)) for key in ("licenseName", "license", "otherLicenseUrl", "otherPermissionUrl")
        )
        forbids = {
            "modification": bool(re.search(r"(?i)\bmodification=disallow|by[-_](nc[-_])?nd\b", said)),
            "redistribution": bool(re.search(r"(?i)\bredistribution(=disallow|_prohibited)", said)),
        }
    authors = meta.get("authors", meta.get("author"))
    return Credit(
        _text(meta.get("name", meta.get("title"))),
        tuple(filter(None, map(_text, authors[:100] if isinstance(authors, list) else [authors]))),
        _text(meta.get("copyrightInformation") or root.asset.copyright),
        tuple((key[:80], text) for key in list(meta)[:100] if key not in _NOT_TERMS and (text := _text(meta[key]))),
        tuple(what for what, forbidden in forbids.items() if forbidden),
    )


def _member(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Any) -> str:
    if isinstance(value, list):
        value = ", ".join(each for each in value if isinstance(each, str))
    return value.strip()[:4000] if isinstance(value, str) else ("no", "yes")[value] if isinstance(value, bool) else ""
