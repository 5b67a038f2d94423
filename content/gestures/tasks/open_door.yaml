description: Open or shut a door by its handle.
extends: use
hidden: true
states:
  reach: {do: {reach: {at: use, up: 2}}}
  press: {do: {reach: {at: use, up: -2, seconds: 0.2}}}
