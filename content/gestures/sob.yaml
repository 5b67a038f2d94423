label: Sob
keywords: [sob, heartbroken]
mode: sequence
do: {face: {sad: 0.7}, gaze: down}
states:
  crumple: {duration: 0.6, do: {face: {cry: 0.5}, pose: {hunched: 0.6}}}
  weep: {do: {gesture: cry}}
  dry_eyes: {do: {gesture: wipe_tear}}
  recover: {do: {gesture: sigh}}
