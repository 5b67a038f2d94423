people:
  Mara: {temperament: superstitious}
  Bob: {position: [0, 0, 1.5], heading: 180}
scenarios:
  talk of ghosts makes her paranoid for a while:
    - {who: Bob, say: "A toast to our host!"}
    - {never: {mood: paranoid}}
    - {who: Bob, say: "Was that a GHOST?"}
    - {expect: {mood: {paranoid: {above: 0.7}}, played: gasp}}
    - {wait: 50, never: {mood: paranoid}}
  the grudge outlives the anger:
    - {who: Bob, say: "Coward!"}
    - {expect: {mood: angry, target: Bob}}
    - {wait: 30, never: {mood: angry}}
    - {expect: {state: superstitious/glower, values: {grudge: {above: 0.5}}, about: Bob}}
  a toast needs no ale of your own:
    - {pair: toast, target: Bob, expect: {prop: ale}}
    - {who: Bob, expect: {prop: ale}}
    - {wait: 1, never: {prop: ale}}
