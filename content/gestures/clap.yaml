label: Clap
keywords: [bravo, clap, congrats, congratulations, applause]
layer: upper_body
duration: 2.7
looseness: 0.5
sustain: [0.83, 1.83]
keys:
  - time: 0.33
    spine: {bend: -3}
    head: {tilt: 4}
    hands: {at: front, move: {out: 15, down: 4, forward: 20}, palm: in, fingers: forward up, shape: open}
    face: {happy: 0.7}
  - time: 0.5
    ease: strike
    spine: {bend: 1}
    hands: {at: front, move: {down: 3, forward: 20}, palm: in, fingers: forward up, elbow: down out, shape: flat}
  - {time: 2.17}
oscillate:
  - {from: 0.5, to: 2.17, rate: 3, wave: bounce, hands: {move: {out: 10}, wrist: {flex: -12}}}
  - {from: 0.5, to: 2.17, rate: 3, wave: pulse, head: {nod: -1.5}, shrug: 1.5}
