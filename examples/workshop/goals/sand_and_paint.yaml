description: Maes's robot has to sand a board and paint itself, and once it is painted it can do nothing more.

facts: {working: true, sanded: false, painted: false}

receptors:
  free_hands: {sense: free_hands}
  has_sander: {sense: holding, of: sander}
  has_sprayer: {sense: holding, of: sprayer}
  has_board: {sense: holding, of: board}
  sander_loose: {sense: loose, of: sander}
  sprayer_loose: {sense: loose, of: sprayer}
  board_loose: {sense: loose, of: board}
  board_to_vise: {sense: distance, of: board, to: vise, every: 0.5}
  sander_place: {sense: place, of: sander, every: 0.3, epsilon: 0.25}
  sprayer_place: {sense: place, of: sprayer, every: 0.3, epsilon: 0.25}
  board_place: {sense: place, of: board, every: 0.3, epsilon: 0.25}

sensors:
  operational: working
  hand-is-empty: free_hands > 0
  sander-in-hand: has_sander
  sprayer-in-hand: has_sprayer
  board-in-hand: has_board
  sander-somewhere: sander_loose
  sprayer-somewhere: sprayer_loose
  board-somewhere: [board_loose, board_to_vise >= 0.1]
  board-in-vise: [board_loose, board_to_vise < 0.1]
  board-sanded: sanded
  self-painted: painted

goals: {board-sanded: once, self-painted: once}

annoyance: {mood: angry, rise: 0.3, half_life: 30, by: [sander_place, sprayer_place, board_place], at: player}

skills:
  pick-up-sprayer:
    needs: [sprayer-somewhere, hand-is-empty]
    adds: [sprayer-in-hand]
    deletes: [sprayer-somewhere, hand-is-empty]
    do: [{pick_up: sprayer}]
  pick-up-sander:
    needs: [sander-somewhere, hand-is-empty]
    adds: [sander-in-hand]
    deletes: [sander-somewhere, hand-is-empty]
    do: [{pick_up: sander, hand: right}]
  pick-up-board:
    needs: [board-somewhere, hand-is-empty]
    adds: [board-in-hand]
    deletes: [board-somewhere, hand-is-empty]
    do: [{pick_up: board, hand: left}]
  put-down-sprayer:
    needs: [sprayer-in-hand]
    adds: [sprayer-somewhere, hand-is-empty]
    deletes: [sprayer-in-hand]
    do: [{drop: sprayer, at: sprayer_home}]
  put-down-sander:
    needs: [sander-in-hand]
    adds: [sander-somewhere, hand-is-empty]
    deletes: [sander-in-hand]
    do: [{drop: sander, at: sander_home}]
  put-down-board:
    needs: [board-in-hand]
    adds: [board-somewhere, hand-is-empty]
    deletes: [board-in-hand]
    do: [{drop: board, at: board_home}]
  sand-board-in-hand:
    needs: [operational, board-in-hand, sander-in-hand]
    adds: [board-sanded]
    do:
      - {walk_to: open_floor}
      - {play: sand_in_hand, with: sander}
      - {remember: {sanded: true}}
  sand-board-in-vise:
    needs: [operational, board-in-vise, sander-in-hand]
    adds: [board-sanded]
    do:
      - {walk_to: vise, within: 0.45}
      - {turn_to: vise}
      - {play: sand_in_vise, with: sander}
      - {remember: {sanded: true}}
  spray-paint-self:
    needs: [operational, sprayer-in-hand]
    adds: [self-painted]
    deletes: [operational]
    do:
      - {walk_to: open_floor}
      - {play: spray_self, with: sprayer}
      - {remember: {painted: true, working: false}}
  place-board-in-vise:
    needs: [board-in-hand]
    adds: [hand-is-empty, board-in-vise]
    deletes: [board-in-hand]
    do: [{drop: board, at: vise}]
