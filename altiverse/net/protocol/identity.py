"""Who a player is: an Ed25519 key pair, which is proved to a relay by signing its challenge."""

import os
import tempfile
from pathlib import Path

import platformdirs
from nacl.exceptions import CryptoError
from nacl.signing import SigningKey, VerifyKey

from altiverse import checks
from altiverse.errors import AltiverseError

FILE_NAME = "identity.key"


def config_folder() -> Path:
    """Where the player's profile and key are kept. `ALTIVERSE_CONFIG` overrides it."""
    return Path(os.environ.get("ALTIVERSE_CONFIG") or platformdirs.user_config_dir("altiverse", appauthor=False))


class Identity:
    """A key pair. With a `path`, it is read from that file, which is made if it is missing. With none, it is new."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self._secret = SigningKey.generate() if path is None else _read_or_make(Path(checks.path("a key file", path)))

    @property
    def key(self) -> str:
        """The public half, as 64 hexadecimal digits. Blocks, friends and bans follow it."""
        return bytes(self._secret.verify_key).hex()

    def __repr__(self) -> str:
        return f"<Identity {self.key[:8]}>"


def sign(identity: Identity, purpose: str, challenge: bytes) -> bytes:
    return identity._secret.sign(_statement(purpose, challenge)).signature


def is_signed(key: str, purpose: str, challenge: bytes, signature: bytes) -> bool:
    try:
        VerifyKey(bytes.fromhex(key)).verify(_statement(purpose, challenge), signature)
    except (CryptoError, ValueError):
        return False
    return True


def _statement(purpose: str, challenge: bytes) -> bytes:
    """The purpose is signed too, so that a relay which a host visits cannot use the visit to give orders."""
    return b"altiverse\0" + purpose.encode() + b"\0" + challenge


def _read_or_make(path: Path) -> SigningKey:
    try:
        if not path.exists():
            _make(path)
        with path.open("rb") as file:
            return SigningKey(bytes.fromhex(file.read(1024).decode("utf-8-sig")))
    except OSError as error:
        raise AltiverseError(f"the key file {path} cannot be used: {error.strerror or error}") from None
    except (CryptoError, ValueError):
        raise AltiverseError(f"{path} holds no key. Put back a copy, or delete it to become someone new") from None


def _make(path: Path) -> None:
    from filelock import FileLock  # only a first run needs it

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(lock := path.with_name(f".{path.name}.lock"), timeout=10):  # two games may start at once
        if not path.exists():
            handle, draft = tempfile.mkstemp(".tmp", f".{path.name}.", path.parent)  # which only its owner can read
            with os.fdopen(handle, "w", encoding="ascii") as file:
                print(bytes(SigningKey.generate()).hex(), file=file, flush=True)
                os.fsync(handle)
            Path(draft).replace(path)
        if os.name != "nt":  # where filelock does so itself
            lock.unlink(missing_ok=True)
