# Tests, which `altiverse test` runs. Each scenario starts afresh, once for each seed.
seeds: 3
people:                             # a step is about the first of them, unless it says `who`
  Ada: {mood: hopeful, target: Bob}
  Bob: {position: [0, 0, 5]}
scenarios:
  good news makes her rejoice for a while:
    - {never: {state: hopeful/news/rejoice}, for: 1}
    - {send: good_news, expect: {played: hooray}, within: 1}
    - {wait: 5, expect: {state: hopeful/news/none_yet}}
  company lifts her spirits, even in bad luck:
    - {set: {luck: 0}, expect: {values: {spirit: {below: 0.3}}}}
    - {who: Bob, walk_to: Ada}
    - {expect: {state: hopeful/drawn_in, values: {spirit: {above: 0.4}}}}
