"""The page of tracking: what to install, what is arriving, and recording a gesture."""

from functools import partial

from altiverse.engine.widgets import painters, theme
from altiverse.engine.widgets.layout import Box, Column, Form
from altiverse.tracking.protocols import PROTOCOLS
from altiverse.tracking.tracker import FaceTracker
from ui_mirror.model.panel_state import PanelState
from ui_mirror.pages.fields import lay_field, lay_switch

_SENDERS = {
    "vmc": ("Webcam", "Install XR Animator or VSeeFace, which are free. Turn on its VMC sender, to port {port}."),
    "ifacialmocap": ("iFacialMocap", "Install iFacialMocap on an iPhone, and type the address that it shows."),
    "livelink": ("Live Link", "Install Live Link Face on an iPhone. Add this computer as a target, with port {port}."),
}


def tracking_page(form: Form, model: PanelState, box: Box) -> None:
    own, tracker = model.own_face, model.me.tracker
    with form.scroll("tracking", box) as column:
        if tracker:
            _arriving(form, model, column, tracker)
        else:
            form.heading(column, "Use your own face")
            options = {name: (label, PROTOCOLS[name].title) for name, (label, _) in _SENDERS.items()}
            form.segments("tracker", column.row(), options, own.protocol, own.choose)
            form.paragraph(column, _SENDERS[own.protocol][1].format(port=PROTOCOLS[own.protocol].port))
            if own.protocol == "ifacialmocap":
                lay_field(form, model, "track_phone", column.row(), own.phone, "The phone's address")
            allow = partial(setattr, own, "from_network")
            lay_switch(form, "track_network", column.row(), "Let in phones on my network", own.from_network, allow)
            form.add("track_start", column.row(), painters.button, "Start", press=own.listen)
        if own.pack and (own.take or (tracker and tracker.active)):
            _recording(form, model, column)


def _arriving(form: Form, model: PanelState, column: Column, tracker: FaceTracker) -> None:
    form.heading(
        column, "Tracking" if tracker.active else "Waiting", f"{PROTOCOLS[tracker.protocol].title}, port {tracker.port}"
    )
    if tracker.active:
        form.paragraph(column, f"{len(tracker.muscles)} muscles and {len(tracker.bones)} bones are arriving.")
    else:
        form.paragraph(column, _SENDERS[tracker.protocol][1].format(port=tracker.port))
        if tracker.protocol != "vmc" and tracker.host == "127.0.0.1":
            form.paragraph(column, "Phones are not let in. Stop, and turn that on.", theme.ALERT)
    drops = "".join(f", {count:,} dropped ({why})" for why, count in tracker.drops.most_common(2))
    form.paragraph(column, f"{tracker.packets:,} packets{drops}")
    left, right = column.row().split(None, None)
    press = partial(model.own_face.attempt, "Not calibrated", tracker.calibrate)
    tip = "Calibrate\nRelax your face, look at the screen, and click."
    form.add("track_calibrate", left, painters.button, "Calibrate", tip=tip, press=press)
    form.add("track_stop", right, painters.button, "Stop", press=tracker.close)

    def change(name: str, on: bool) -> None:
        model.own_face.attempt("Not changed", partial(setattr, tracker, name, on))

    switches = {"moods": "My face sets my mood", "mirror": "Swap left and right", "body": "Follow my body too"}
    for name, text in list(switches.items())[: 3 if tracker.protocol == "vmc" else 2]:
        lay_switch(form, f"track_{name}", column.row(24, 0), text, getattr(tracker, name), partial(change, name))


def _recording(form: Form, model: PanelState, column: Column) -> None:
    own, take = model.own_face, model.own_face.take
    form.heading(column, "A gesture of your own", f"{take.duration:.1f} s" if take else "")
    recording = bool(take and take.recording)
    text = "Finish" if recording else "Record again" if take else "Record"
    form.add("track_record", column.row(), painters.button, text, recording, press=own.record)
    if take and not recording:
        for edge, share in own.trim.items():
            title, slider, number = column.row(24, 0).split(48, None, 44)
            form.draw(title, painters.label, edge.capitalize())
            form.slider(f"track_trim:{edge}", slider, share, (0, 1, 0.01), partial(own.trim.__setitem__, edge))
            form.draw(number, painters.label, f"{share * take.duration:.1f} s", theme.DIM, theme.SMALL, 1)
        field, button = column.row().split(None, 72)
        lay_field(form, model, "track_name", field, own.name, "A name for it")
        form.add("track_save", button, painters.button, "Save", press=own.save)
