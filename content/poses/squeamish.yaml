label: Squeamish
extends: averted
right_foot: {move: {back: 14, out: 9}, turn: 28}
left: {at: shoulder, move: {out: 20, down: 14, forward: 32}, palm: forward out, fingers: up, elbow: down, shape: open}
right: {at: chest, move: {forward: 7}, palm: down, elbow: down, shape: claw}
