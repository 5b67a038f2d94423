"""The widget kit of the Mirror, the studio and the lounge: lay out a `Form`, and show it on a `Sheet`."""
