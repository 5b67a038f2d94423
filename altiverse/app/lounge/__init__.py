"""The lounge. `furnish` and `invite` set it up in any World, with no window; `drawing` shows it on a Stage."""

from altiverse.app.lounge.company import invite
from altiverse.app.lounge.landmarks import LANDMARKS
from altiverse.app.lounge.plan import PLACES, furnish

__all__ = ["LANDMARKS", "PLACES", "furnish", "invite"]
