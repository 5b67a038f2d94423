"""`altiverse inspect`."""

import json
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from altiverse.errors import AltiverseError


def inspect(
    model: Annotated[Path, typer.Argument(help="A glTF, GLB, VRM or FBX humanoid; or a file of motion.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the same facts as JSON.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Also draw it walking, waving and making faces, in this PNG.")
    ] = None,
) -> None:
    """Show how a model's bones and face were mapped, and what is missing."""
    from altiverse.models.normalise.building import MotionOnlyError

    if output and output.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise AltiverseError(f"{output}: a sheet's name must end in .png or .jpg")
    if output and not output.absolute().parent.is_dir():
        raise AltiverseError(f"cannot write {output}: there is no folder {output.parent}")
    try:
        motion = model.suffix.lower() in (".bvh", ".vrma")
        facts = _motion_facts(model) if motion else _model_facts(model)
    except MotionOnlyError:
        motion, facts = True, _motion_facts(model)
    if as_json:
        print(json.dumps(facts, indent=2))
    else:
        for line in _motion_lines(facts) if motion else _model_lines(facts):
            # Names come from the file, and must not steer the terminal.
            print("".join(letter if letter.isprintable() else "?" for letter in line))
    if output:
        _draw(model, output, motion)


def _draw(path: Path, output: Path, motion: bool) -> None:
    from altiverse.app.model_sheet import write_model_sheet
    from altiverse.app.previews import PreviewRequest, write_preview

    if motion:
        write_preview(PreviewRequest(str(path)), output)
    else:
        write_model_sheet(path, output)


def _model_facts(path: Path) -> dict[str, Any]:
    from altiverse.models.loading import load_model, model_report
    from face.morphs.mapping import map_face
    from skeleton.core.humanoid import BONE_COUNT, JAW

    model, report = load_model(path), model_report(path)
    face = map_face(model.morph_names, model.presets, jaw=bool(model.rig.present[JAW]), eyes=model.eye_range > 0)
    constrained = len(model.springs.constraints) if model.springs else 0
    return {
        "file": str(path),
        **asdict(report),
        "triangles": sum(len(primitive.triangles) for primitive in model.primitives),
        "draw_calls": len(model.primitives),
        "meta": asdict(model.credit) | {"terms": dict(model.credit.terms)},
        "spring_joints": model.first_twist - BONE_COUNT - constrained,
        "constrained_joints": constrained,
        "twist_joints": model.joint_count - model.first_twist,
        "morphs": list(model.morph_names),
        "expressions": list(model.presets),
        "face": face.describe(),
    }


def _motion_facts(path: Path) -> dict[str, Any]:
    from altiverse.models.loading import load_clips
    from skeleton.core.humanoid import BONES

    clips = {
        name: {
            "seconds": round(clip.duration, 3),
            "fps": clip.fps,
            "bones": [bone for bone, weight in zip(BONES, clip.mask, strict=False) if weight],
            "travels": clip.travel is not None,
            "face": clip.muscles is not None,
        }
        for name, clip in load_clips(path).items()
    }
    return {"file": str(path), "clips": clips}


def _motion_lines(facts: dict[str, Any]) -> Iterator[str]:
    for name, clip in facts["clips"].items():
        extras = ", with root motion" * clip["travels"] + ", with a face" * clip["face"]
        yield f"{name}: {clip['seconds']:g} s at {clip['fps']:g} frames a second{extras}"
        yield from _listed("Bones", clip["bones"])


def _model_lines(facts: dict[str, Any]) -> Iterator[str]:
    yield f"{facts['file']}: {facts['format']}" + (f", with {facts['sidecar']}" if facts["sidecar"] else "")
    yield from _credit_lines(facts["meta"])
    yield f"Height: {facts['height']:.2f} m ({facts['file_height']:g} in the file's units)"
    yield f"In the file: up {facts['up']}, facing {facts['facing']}, arms {facts['arm_angle']:.0f} degrees from level"
    yield f"Triangles: {facts['triangles']:,} in {facts['draw_calls']} draw calls"
    yield f"Spring joints: {facts['spring_joints']}"
    yield f"Constrained joints: {facts['constrained_joints']}"
    yield f"Twist joints: {facts['twist_joints']}"
    yield ""
    yield f"{'Bone':<26}{'Joint in the file':<36}Found by"
    for bone, found in facts["bones"].items():
        yield f"{bone:<26}{found['joint']:<35} {found['how']}"
    yield from _listed("Missing bones", facts["missing"])
    face = facts["face"]
    yield ""
    yield f"Face: {', '.join(face['kinds']) or 'none'} ({len(facts['morphs'])} morphs)"
    for shown, morphs in face["shown_by"].items():
        yield f"  {shown:<24}{', '.join(morphs)}"
    yield from _listed("The face has no morphs of its own for", face["missing"])
    yield from _listed("Clips", facts["clips"])
    yield from _listed("Hidden meshes (list them under `show:` in the model's YAML)", facts["hidden"])
    for note in facts["notes"]:
        yield f"Note: {note}"


def _credit_lines(meta: dict[str, Any]) -> Iterator[str]:
    said = {"Title": meta["title"], "Author": ", ".join(meta["authors"]), "Copyright": meta["copyright"]}
    yield from (f"{name}: {text}" for name, text in said.items() if text)
    if meta["terms"]:
        yield "Terms:"
        yield from (f"  {name}: {text}" for name, text in meta["terms"].items())
    if meta["forbids"]:
        yield f"Its terms forbid {' and '.join(meta['forbids'])}, so `export` needs --have-rights"


def _listed(title: str, names: Iterable[str]) -> Iterator[str]:
    if text := ", ".join(names):
        yield ""
        yield from textwrap.wrap(f"{title}: {text}", 100, subsequent_indent="  ")
