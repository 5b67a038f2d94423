description: The hands lift and come down on a stress. It is added to whatever they hold.
hidden: true
additive: true
looseness: 0.4
fade_in: 0.05
fade_out: 0.15
markers: {stroke: 0.3}
duration: 0.7
keys:
  - {time: 0.15, hands: {arm: {bend: 15, swing: 3}, wrist: {tilt: 10}}}
  - {time: 0.33, hands: {arm: {bend: -15, swing: 2, out: 2}, wrist: {tilt: -14}}}
