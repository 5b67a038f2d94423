"""Models and packs on their way through real relays."""

import json
import logging
import zipfile
from io import BytesIO

import numpy as np
import pytest
import soundfile

from altiverse import AltiverseError, ModelShared, World
from altiverse.app.relays import packs_to_share
from altiverse.models.loading import load_alone
from altiverse.net.client.transfers import upload
from altiverse.net.protocol.files import name_of
from altiverse.sharing import jobs, parser, sharing
from skeleton.core.humanoid import BONES
from tests.models.puppets import Puppet, vrm1_character
from tests.net.test_outages import nats  # noqa: F401


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache" / "shared"


@pytest.fixture
def in_thread(monkeypatch):
    """Spares a test the start of a process."""
    monkeypatch.setattr(sharing, "parse", lambda *job: parser._read(*job[:3]))


@pytest.fixture
def model(tmp_path):
    return vrm1_character().save(tmp_path / "ada.vrm")


def state(world, name):
    return (avatar := world.find(name)) and world.sharing.status(avatar).state


def warnings(caplog, word):
    return [
        each.getMessage() for each in caplog.records if each.levelno >= logging.WARNING and word in each.getMessage()
    ]


def test_a_shared_model_is_shown_can_be_hidden_and_is_withdrawn(party, host, model, cache, caplog):
    url = host().url
    a, b = party.join(url), party.join(url)
    ada = a.spawn("Ada", model, share=True)
    party.until(lambda: state(b, "Ada") == "shown" and state(a, "Ada") == "shared", patience=120)
    seen = b.find("Ada")
    assert seen.model == ada.model != "default"
    assert [path.name for path in cache.iterdir()] == [name_of(model.read_bytes()).digest.hex()]
    assert len(warnings(caplog, "until their model is here")) == 1

    b.sharing.hide(seen)
    assert (seen.model, state(b, "Ada")) == ("default", "hidden")
    b.sharing.hide(seen, False)
    assert seen.model == ada.model
    b.sharing.most_bytes = 1000
    party.until(lambda: state(b, "Ada") == "failed")
    assert seen.model == "default" and "the limit is 1,000" in b.sharing.status(seen).reason
    a.sharing.stop(ada)
    party.until(lambda: state(b, "Ada") == "missing")


def test_nothing_is_fetched_for_a_blocked_player(party, host, model, cache, in_thread, caplog):
    url = host().url
    a, b = party.join(url), party.join(url)
    b.spawn("Bob").consent.block(f"Ada#{a.identity.key}")
    a.spawn("Ada", model, share=True)
    party.until(lambda: state(a, "Ada") == "shared" and b.find("Ada"))
    party.run(0.5)
    assert state(b, "Ada") == "hidden" and not cache.exists() and not warnings(caplog, "default avatar")
    b.people[0].blocked = False
    party.until(lambda: state(b, "Ada") == "shown")
    b.people[0].hidden = True
    party.until(lambda: state(b, "Ada") == "hidden")


def test_nothing_is_sent_unasked_and_load_model_swaps_it_in_later(party, host, model, cache, caplog):
    relay = host()
    a, early, late = party.join(relay.url), party.join(relay.url), party.join(relay.url)
    early.load_model(model)
    ada = a.spawn("Ada", model, autonomous=False)
    ada.sit(), ada.play("wave", loop=True)
    party.until(lambda: early.find("Ada") and late.find("Ada"))
    party.run(3, haste=3)
    assert (state(a, "Ada"), state(late, "Ada"), late.find("Ada").model) == ("private", "missing", "default")
    assert not relay.relay._files._kept and not cache.exists()
    assert len(warnings(caplog, "default avatar")) == 1

    def gap():
        one, other = ([world.find("Ada").bone_position(bone) for bone in BONES] for world in (early, late))
        return np.linalg.norm(np.subtract(one, other), axis=1).max()

    before, seen = gap(), late.find("Ada")
    late.load_model(model)
    assert late.find("Ada") is seen and seen.model == ada.model
    party.run(1.5, haste=3)
    assert gap() < before / 2, "it sits and waves as it does for one who had the model all along"


def test_a_file_that_fails_leaves_the_default_avatar_and_says_why(party, host, model, in_thread, caplog):
    url = host().url
    a, b = party.join(url), party.join(url)
    b.sharing.most_triangles = 10
    a.spawn("Ada", model, share=True)
    rogue, junk = a.spawn("Rogue", model), b"glTF" + bytes(50)
    a.store.events.issue(rogue.row, ModelShared(name_of(junk).digest, len(junk)))
    party.until(lambda: state(b, "Rogue") == "fetching")
    upload(a.connection.client.admission, name_of(junk), junk, jobs.threading.Event())
    party.until(lambda: state(b, "Ada") == state(b, "Rogue") == "failed")
    assert [avatar.model for avatar in b.avatars] == ["default"] * 2
    assert warnings(caplog, "triangles, and the limit is 10") and warnings(caplog, "glTF version 0")
    b.sharing.most_triangles = 100_000
    party.until(lambda: state(b, "Ada") == "shown")
    assert b.find("Rogue").model == "default", "a model is its sharer's alone"


def test_a_model_crosses_nats(party, host, nats, model, in_thread):  # noqa: F811
    nats()
    first, second = host(nats=nats.url), host(nats=nats.url)
    a, b = party.join(first.url + "/hall"), party.join(second.url + "/hall")
    puppet = vrm1_character()
    puppet.glb.view(np.random.default_rng(1).bytes(1_500_000))  # more than NATS takes in one message
    ada = a.spawn("Ada", puppet.save(model), share=True)
    party.until(lambda: state(b, "Ada") == "shown", patience=60)
    assert b.find("Ada").model == ada.model


def test_only_the_one_file_is_shared_and_a_received_one_reads_no_other(tmp_path, monkeypatch, compiled, caplog):
    monkeypatch.chdir(tmp_path)
    whole = Puppet().save(tmp_path / "whole.glb").read_bytes()
    length = int.from_bytes(whole[12:16], "little")
    root = json.loads(whole[20 : 20 + length])
    root["buffers"][0]["uri"] = "flesh.bin"
    (tmp_path / "flesh.bin").write_bytes(whole[28 + length :])
    (tmp_path / "split.gltf").write_text(json.dumps(root))
    with World() as world:
        with pytest.raises(AltiverseError, match=r"only this one file is shared.*flesh\.bin.*export it as one \.glb"):
            world.spawn("Ada", "split.gltf", share=True)
        with pytest.raises(AltiverseError, match="needs `model=`"):
            world.spawn("Ada", share=True)
        assert not world.avatars
        usual = load_alone(whole).key
        for name in ("whole", "a shared model"):
            (tmp_path / f"{name}.yaml").write_text("sculpt: false")
        assert world.spawn("Ada", "whole.glb", share=True).model != usual == load_alone(whole).key
        assert warnings(caplog, "others see it without")


def test_the_cache_is_bounded_and_spares_a_second_download(cache, monkeypatch):
    contents, fetched = {name_of(data): data for data in (bytes([n]) * 1000 for n in range(5))}, []
    monkeypatch.setattr(jobs, "CACHE_LIMIT", 2500)
    monkeypatch.setattr("altiverse.net.client.transfers.download", lambda _, n, __: fetched.append(n) or contents[n])
    for name in contents:
        assert jobs.obtain(None, name, None) == jobs.obtain(None, name, None) == contents[name]
    assert fetched == list(contents) and len(list(cache.iterdir())) == 2


def test_a_hosts_packs_reach_guests_as_data_and_leave_with_them(party, host, tmp_path, caplog):
    pack = tmp_path / "tavern"
    texts = {
        "moods/tipsy.yaml": "extends: happy\n",
        "items/idol.yaml": "model: models/idol.glb\nsound: {file: hum.wav}\n",
        "secrets.yaml": "password: hunter2\n",
        "game.py": "print()\n",
        "models/diary.png": "",
    }
    for name, text in texts.items():
        (pack / name).parent.mkdir(parents=True, exist_ok=True)
        (pack / name).write_text(text)
    Puppet().save(pack / "models/idol.glb"), Puppet().save(pack / "models/unused.glb")
    soundfile.write(pack / "hum.wav", np.zeros(8000), 8000)
    shared = packs_to_share([pack])
    assert zipfile.ZipFile(BytesIO(shared[0][1])).namelist() == [
        "hum.wav",
        "items/idol.yaml",
        "models/idol.glb",
        "moods/tipsy.yaml",
    ]

    url = host(packs=shared).url
    owner, guest, wary = party.join(url, content=pack), party.join(url), party.join(url)
    wary.sharing.take_packs = False
    owner.spawn("Ada", autonomous=False).set_mood("tipsy", 0.8)
    party.until(lambda: guest.find("Ada") and guest.find("Ada").moods.get("tipsy", 0) > 0.7, patience=120)
    assert "idol" in guest.library.item_models and "tipsy" not in wary.library.moods
    assert owner.library.packs[1:] == [pack] and not warnings(caplog, "packs differ")
    guest.connection.close()
    party.until(lambda: "tipsy" not in guest.library.moods)
