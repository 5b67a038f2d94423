"""What `altiverse serve` and `altiverse play --host` share."""

import difflib
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote, urlsplit

from altiverse.errors import AltiverseError, log, unknown
from altiverse.library.packs import BUILT_IN, SUFFIXES, find_files, read_sources
from altiverse.library.schema.kinds import Space
from altiverse.net.protocol.files import LARGEST_FILE
from altiverse.net.protocol.identity import FILE_NAME, Identity, config_folder
from altiverse.net.protocol.messages import MOST_HOST_PACKS, is_space_name
from altiverse.net.relay.server import Relay
from altiverse.net.relay.settings import Settings
from altiverse_kernels.processes import module_command
from hfusm.definition.conversion import convert
from hfusm.definition.reader import normalised
from hfusm.problems import DefinitionError, Problems


def settings_for(spaces: Sequence[str] = (), content: Sequence[Path] = (), models: Sequence[Path] = ()) -> Settings:
    """With `spaces`, those have their own rules and every other has the first's. Each is a name or a YAML file."""
    files = [Path(space) for space in spaces if space.lower().endswith(SUFFIXES)]
    names = [normalised(Path(space).stem) if Path(space) in files else space for space in spaces]
    known = read_spaces([*content, *files])
    rules = {name: space.induce for name, space in known.items()}
    persistent = {name for name, space in known.items() if space.persist and (name in names or not names)}
    for file in files:
        if normalised(file.stem) not in known:
            raise AltiverseError(f"{file} is no space, which has `induce`, `items`, `characters` or `persist`")
    for name in names:
        if not is_space_name(name):
            raise AltiverseError(f"{name!r:.80} cannot name a space: use up to 64 letters, digits and _ - . /")
        if name not in rules and difflib.get_close_matches(name, rules, cutoff=0.8):
            raise unknown("space", name, rules)
    for model in models:
        if not model.is_file():
            raise AltiverseError(f"{model}: there is no such file")
    brains = module_command("altiverse.app.brains")
    brains += [f"--content={path}" for path in content] + [f"--model={path}" for path in models]
    if not names:
        return Settings(rules=rules, brain_command=brains, persistent=persistent)
    chosen = {name: rules.get(name, {}) for name in names}
    return Settings(
        rules=chosen, other_rules=chosen[names[0]], default_space=names[0], brain_command=brains, persistent=persistent
    )


def packs_to_share(content: Sequence[Path]) -> list[tuple[str, bytes]]:
    """For `Settings.packs`."""
    from altiverse.library.zipping import definitions_by_pack, zipped

    packs = definitions_by_pack(list(content))
    if not packs:
        raise AltiverseError("--share-packs sends guests the packs in --content, and there are none")
    if len(packs) > MOST_HOST_PACKS:
        raise AltiverseError(f"--share-packs is limited to {MOST_HOST_PACKS} packs")
    return [(definitions, zipped(files, LARGEST_FILE)) for definitions, files in packs.items()]


def invitation(relay: Relay, given_token: str | None) -> str:
    """The command with which others join. A token that the host chose is not printed, as it may end up in a log."""
    token, url = relay.settings.token, f"{relay.url}/{quote(relay.settings.default_space)}"
    return f"altiverse play --connect {url}" + (f" --token {'TOKEN' if given_token else token}" if token else "")


def host_keys(given: Sequence[str] = ()) -> set[str]:
    """Those given, or else the key of whoever runs the relay."""
    for key in given:
        if not re.fullmatch(r"[0-9a-fA-F]{64}", key):
            raise AltiverseError(f"--host-key takes the 64 digits that `altiverse host key` prints, not {key!r:.80}")
    try:
        return {key.lower() for key in given} or {Identity(config_folder() / FILE_NAME).key}
    except AltiverseError as error:
        log.warning("nobody can kick or ban without --host-key, as %s", error)
        return set()


def own_address(relay: Relay) -> str:
    """The default space's address for the game that the relay runs in."""
    loopback = {"": "localhost", "0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(relay.settings.host)
    space = quote(relay.settings.default_space)
    return f"{relay.url if loopback is None else f'ws://{loopback}:{urlsplit(relay.url).port}'}/{space}"


def read_spaces(packs: Sequence[Path]) -> dict[str, Space]:
    """The packs' spaces alone, since reading all the rest would bring numba with it."""
    files, problems = find_files([BUILT_IN, *packs]), Problems()
    names = {"rules": {"default", *(file.name for file in files if file.kind == "moods")}}
    sources = read_sources([file for file in files if file.kind == "spaces"], problems)["spaces"]
    spaces = {name: source.node and convert(source.node, Space, problems, names) for name, source in sources.items()}
    try:
        problems.raise_errors()
    except DefinitionError as error:
        raise AltiverseError(str(error)) from None
    return {name: space for name, space in spaces.items() if isinstance(space, Space)}
