space: tavern
lounge: true
scenarios:
  ale stacks, runs out and wears off:
    - {who: Osric, use: ale, expect: {mood: {merry: 0.25}}}
    - {who: Osric, use: ale, expect: {mood: {merry: 0.5}}}
    - {who: Osric, use: ale}
    - {who: Osric, use: ale, expect: {mood: {merry: 1}}}
    - {who: Osric, wait: 70, use: ale, never: {mood: merry}}
  the ring's curse sticks, and spreads by touch:
    - {who: Osric, wear: cursed_ring, expect: {mood: paranoid}}
    - {who: Osric, shake_off: true, expect: {mood: paranoid}, for: 1}
    - {who: Mara, never: {mood: {paranoid: {above: 0.4}}}}
    - {who: Osric, pair: pat_shoulder, target: Mara}
    - {who: Mara, expect: {mood: {paranoid: 0.7}, target: Osric}}
  dread lasts until the candle is lit:
    - {who: Osric, say: "A ghost!"}
    - {who: Mara, wait: 6, expect: {mood: paranoid}}
    - {who: Osric, use: candle}
    - {who: Mara, wait: 4, never: {mood: paranoid}}
  last orders ends badly:
    - {script: scripts/last_orders.txt}
    - {who: candle, expect: {values: {lit: true}}}
    - {who: Mara, expect: {mood: paranoid, target: Osric, said: Hush}}
