label: Warding off
extends: averted
head: {turn: -40, nod: 10}
right_foot: {move: {back: 16, out: 10}, turn: 32}
left: {at: shoulder, move: {out: 24, down: 6, forward: 42}, palm: forward out, fingers: up, elbow: down, shape: open}
right: {at: nose, with: fingers, move: {forward: 1}, elbow: out down, shape: pinch}
