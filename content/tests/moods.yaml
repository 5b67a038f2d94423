# Each mood answers a look, and then the approach of whom it is about.
people:
  Ada:
  Bob: {position: [0, 0, 5], autonomous: false}
scenarios:
  angry answers a look and an approach:
    - {mood: angry, target: Bob, never: {state: {angry/stare_back: true, angry/square_up: true}}, for: 0.5}
    - {who: Bob, look_at: Ada}
    - {expect: {state: {angry/stare_back: true}}}
    - {who: Bob, teleport: [0, 0, 0.9]}
    - {expect: {state: {angry/square_up: true}}}
  bored answers a look and an approach:
    - {mood: bored, target: Bob, never: {state: {bored/polite: true, bored/edge_away: true}}, for: 0.5}
    - {who: Bob, look_at: Ada}
    - {expect: {state: {bored/polite: true}}}
    - {who: Bob, teleport: [0, 0, 0.9]}
    - {expect: {state: {bored/edge_away: true}}}
  confident answers a look and an approach:
    - {mood: confident, target: Bob, never: {state: {confident/hold_court: true, confident/stand_ground: true}}, for: 0.5}
    - {who: Bob, look_at: Ada}
    - {expect: {state: {confident/hold_court: true}}}
    - {who: Bob, teleport: [0, 0, 0.9]}
    - {expect: {state: {confident/stand_ground: true}}}
  curious answers a look and an approach:
    - {mood: curious, target: Bob, never: {state: {curious/and_you: true, curious/examine: true}}, for: 0.5}
    - {who: Bob, look_at: Ada}
    - {expect: {state: {curious/and_you: true}}}
    - {who: Bob, teleport: [0, 0, 0.9]}
    - {expect: {state: {curious/examine: true}}}
  disgusted answers a look and an approach:
    - {mood: disgusted, target: Bob, never: {state: {disgusted/sneer: true, disgusted/keep_off: true}}, for: 0.5}
    - {who: Bob, look_at: Ada}
    - {expect: {state: {disgusted/sneer: true}}}
    - {who: Bob, teleport: [0, 0, 0.9]}
    - {expect: {state: {disgusted/keep_off: true}}}
  fear answers a look and an approach:
    - {mood: fear, target: Bob, never: {state: {fear/exposed: true, fear/back_off: true}}, for: 0.5}
    - {who: Bob, look_at: Ada}
    - {expect: {state: {fear/exposed: true}}}
    - {who: Bob, teleport: [0, 0, 0.9]}
    - {expect: {state: {fear/back_off: true}}}
  flirty answers a look and an approach:
    - {mood: flirty, target: Bob, never: {state: {flirty/noticed: true, flirty/close: true}}, for: 0.5}
    - {who: Bob, look_at: Ada}
    - {expect: {state: {flirty/noticed: true}}}
    - {who: Bob, teleport: [0, 0, 0.9]}
    - {expect: {state: {flirty/close: true}}}
  flirty_bold answers a look and an approach:
    - {mood: flirty_bold, target: Bob, never: {state: {flirty_bold/noticed: true, flirty_bold/close: true}}, for: 0.5}
    - {who: Bob, look_at: Ada}
    - {expect: {state: {flirty_bold/noticed: true}}}
    - {who: Bob, teleport: [0, 0, 0.9]}
    - {expect: {state: {flirty_bold/close: true}}}
  flirty_coy answers a look and an approach:
    - {mood: flirty_coy, target: Bob, never: {state: {flirty_coy/noticed: true, flirty_coy/close: true}}, for: 0.5}
    - {who: Bob, look_at: Ada}
    - {expect: {state: {flirty_coy/noticed: true}}}
    - {who: Bob, teleport: [0, 0, 0.9]}
    - {expect: {state: {flirty_coy/close: true}}}
  happy answers a look and an approach:
    - {mood: happy, target: Bob, never: {state: {happy/play_up: true, happy/draw_near: true}}, for: 0.5}
    - {who: Bob, look_at: Ada}
    - {expect: {state: {happy/play_up: true}}}
    - {who: Bob, teleport: [0, 0, 0.9]}
    - {expect: {state: {happy/draw_near: true}}}
  sad answers a look and an approach:
    - {mood: sad, target: Bob, never: {state: {sad/brave_face: true, sad/comforted: true}}, for: 0.5}
    - {who: Bob, look_at: Ada}
    - {expect: {state: {sad/brave_face: true}}}
    - {who: Bob, teleport: [0, 0, 0.9]}
    - {expect: {state: {sad/comforted: true}}}
  shy answers a look and an approach:
    - {mood: shy, target: Bob, never: {state: {shy/blush: true, shy/shrink: true}}, for: 0.5}
    - {who: Bob, look_at: Ada}
    - {expect: {state: {shy/blush: true}}}
    - {who: Bob, teleport: [0, 0, 0.9]}
    - {expect: {state: {shy/shrink: true}}}
  surprised answers a look and an approach:
    - {mood: surprised, target: Bob, never: {state: {surprised/did_you_see: true, surprised/too_close: true}}, for: 0.5}
    - {who: Bob, look_at: Ada}
    - {expect: {state: {surprised/did_you_see: true}}}
    - {who: Bob, teleport: [0, 0, 0.9]}
    - {expect: {state: {surprised/too_close: true}}}
  tired answers a look and an approach:
    - {mood: tired, target: Bob, never: {state: {tired/keep_awake: true, tired/lean_on: true}}, for: 0.5}
    - {who: Bob, look_at: Ada}
    - {expect: {state: {tired/keep_awake: true}}}
    - {who: Bob, teleport: [0, 0, 0.9]}
    - {expect: {state: {tired/lean_on: true}}}
  idle acknowledges a look, and shows its drink:
    - {who: Bob, look_at: Ada}
    - {expect: {state: idle/acknowledge}}
    - {set: {drinks: 6}, expect: {state: idle/tipsy}}
  anger boils over when it is provoked:
    - {mood: angry, level: 0.5, expect: {state: angry/temper/simmer}}
    - {send: provoked, expect: {state: angry/temper/boil}, within: 1}
  fear starts, braces itself, and starts again:
    - {mood: fear, expect: {state: fear/alarm/jolt}, within: 1}
    - {wait: 3, never: {state: fear/alarm/jolt}, for: 0.5}
    - {send: startled, expect: {state: fear/alarm/jolt}, within: 1}
