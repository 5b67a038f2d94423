label: Partner dance
description: A slow waltz in a closed hold, once round.
invitation: dance with you
gap: 18
aside: -8
stoop: 0.15
lead:
  layer: upper_body
  duration: 13
  keys:
    - time: 0.9
      spine: {bend: -3}
      left: {at: shoulder, move: {out: 30, down: 2, forward: 26}, palm: forward in, elbow: down down out, shape: cup}
      right: {at: shoulder, move: {down: 24, forward: 40}, palm: in, elbow: out out down, shape: flat}
      face: {happy: 0.6}
    - {time: 12.1}
  oscillate:
    - {from: 1.6, to: 11.6, rate: 0.4, spine: {lean: 7}, head: {tilt: 4}}
partner:
  layer: upper_body
  duration: 13
  keys:
    - time: 0.9
      spine: {bend: -7}
      head: {tilt: 5}
      right: {at: shoulder, move: {out: 30, down: 2, forward: 26}, palm: forward in, elbow: down down out, shape: cup}
      left: {at: shoulder, move: {up: 6, forward: 40}, palm: down, elbow: out out down, shape: relaxed}
      face: {happy: 0.6}
    - {time: 12.1}
  oscillate:
    - {from: 1.6, to: 11.6, rate: 0.4, spine: {lean: -7}, head: {tilt: -4}}
contacts:
  - {lead: left hand, partner: right hand, from: 1.0, to: 12.1, move: {out: 30, down: 2}, palm: forward, fingers: up out}
  - {lead: right hand, partner: left lower back, from: 1.15, to: 12.1}
  - {lead: right shoulder, partner: left hand, from: 1.3, to: 12.1}
path:
  - {time: 1.6}
  - {time: 2.85, forward: 45, left: -15, turn: 45}
  - {time: 4.1, forward: 30, left: 35, turn: 90}
  - {time: 5.35, forward: 70, left: 70, turn: 135}
  - {time: 6.6, forward: 20, left: 80, turn: 180}
  - {time: 7.85, forward: -25, left: 95, turn: 225}
  - {time: 9.1, forward: -10, left: 45, turn: 270}
  - {time: 10.35, forward: -50, left: 10, turn: 315}
  - {time: 11.6, turn: 360}
