# How faces without the 52 ARKit morphs show what they can. Names are matched without prefix, case or separators.

# Other names for single muscles: Autodesk Character Generator's (as in the VALID library), Mixamo's, Character
# Creator's and Daz's. "{s}" is l or r, and "{side}" left or right.
muscles:
  jawOpen: [mouthopen, openmouth]
  jawForward: [jawfront, jawforeward, jawoutin]
  jawLeft: [ljaw]
  jawRight: [rjaw]
  mouthPucker: [kiss, lipspucker, mouthpuckerupl, mouthpuckerupr, mouthpuckerdownl, mouthpuckerdownr]
  mouthFunnel: [mouthfunnelupl, mouthfunnelupr, mouthfunneldownl, mouthfunneldownr]
  mouthRollUpper: [mouthrollinupper, mouthrollinupperl, mouthrollinupperr]
  mouthRollLower: [mouthrollinlower, mouthrollinlowerl, mouthrollinlowerr]
  mouthShrugLower: [chin]
  mouthPress: [jawcompress]
  mouthSmile: ["{s}smileclose", "smile{side}", "mouthsmilesimple{s}"]
  mouthFrown: ["{s}mouthsad", "frown{side}"]
  mouthStretch: ["{s}lipside", "mouthcornerback{s}"]
  mouthUpperUp: ["{s}lipup", "upperlipup{side}", "mouthupupper{s}", "mouthsnarlupper{s}", "liptopupdown{s}"]
  mouthLowerDown: ["{s}lipdown", "lowerlipdown{side}", "mouthdownlower{s}", "mouthsnarllower{s}"]
  cheekPuff: [lblow, rblow, cheekblowl, cheekblowr, cheeksballoon]
  noseSneer: ["{s}disgust", "nosescrunch{side}", "noseflankraise{s}"]
  eyeBlink: ["{s}eyeclose", "eyeclosed{side}", "eyesclosed{s}"]
  eyeWide: ["{s}eyeopen", "eyeswide{side}"]
  eyeSquint: ["{s}squint", "squint{side}", "eyessquint{s}"]
  cheekSquint: ["{s}lowlid", "cheekraise{s}", "cheekeyeflex{s}"]
  browInnerUp:
    [lsad, rsad, browraiseinnerl, browraiseinnerr, browraiseinnerleft, browraiseinnerright, browinnerupdownl,
     browinnerupdownr]
  browOuterUp: ["{s}{s}browup", "browsup{side}", "browraiseouter{s}", "browraiseouter{side}", "browouterupdown{s}"]
  browDown: ["{s}browdown", "browsdown{side}", "browdrop{s}", "browdrop{side}", "browsqueeze{s}"]
  tongueOut: [outmiddletg]

# For a face with none of those: coarser morphs, most of which move both sides.
second_best:
  mouthSmile: [mouthsmilesimple]
  mouthUpperUp: [liptopupdown]
  noseSneer: [nosewrinkle, nosescrunch]
  eyeSquint: [eyessquint]
  cheekSquint: [cheekeyeflex]
  browInnerUp: [browinnerupdown]
  browOuterUp: [browouterupdown, "browraise{s}", "browraise{side}"]
  browDown: [browsqueeze]

# Morphs of those names that are made stronger or weaker than ARKit's.
gains: {smileclose: 1.3, lowlid: 0.35, squint: 0.5, disgust: 0.55, lipup: 0.6, aeaa: 0.65, aoa: 0.6}

# Makers whose morphs for anger and sadness are faint. On a face that `has` all of those names, these go past 1.
boosts:
  - has: [brwangry, brwsorrow]  # VRoid
    morphs: {brwangry: 1.5, brwsorrow: 1.5, eyeangry: 1.2, eyesorrow: 1.2, mthangry: 1.3, mthsorrow: 1.15}
  - has: [mouthopen, mouthsmile, jawopen, browdownleft]  # Ready Player Me adds the first two to ARKit's
    morphs: {browdownleft: 1.45, browdownright: 1.45, browinnerup: 1.25, mouthfrownleft: 1.5, mouthfrownright: 1.5}

# A viseme is a morph whose name ends in one of `letters`, among others with the same prefix; or a VRM preset; or a
# morph with one of `names`. Where a face lacks it, `instead` says what stands in.
visemes:
  PP: {letters: [pp, mbp], names: [mpbup, mpb], instead: {}}
  FF: {letters: [ff, fv], names: [fv], instead: {ih: 0.15}}
  TH: {letters: [th], names: [], instead: {DD: 1}}
  DD: {letters: [dd], names: [tdi], instead: {ih: 0.4, aa: 0.1}}
  kk: {letters: [kk], names: [kg], instead: {E: 0.3, aa: 0.15}}
  CH: {letters: [ch], names: [shch], instead: {ou: 0.4, ih: 0.3}}
  SS: {letters: [ss], names: [s], instead: {ih: 0.55}}
  nn: {letters: [nn], names: [], instead: {DD: 1}}
  RR: {letters: [rr], names: [], instead: {ou: 0.5, E: 0.2}}
  aa: {letters: [aa, a, ah, あ], names: [aeaa], instead: {}}
  E: {letters: [e, ee, eh, え], names: [axe], instead: {aa: 0.5}}
  ih: {letters: [ih, i, い], names: [], instead: {E: 0.6}}
  oh: {letters: [oh, o, お], names: [aoa], instead: {aa: 0.7}}
  ou: {letters: [ou, u, uu, oo, う], names: [uwu], instead: {oh: 0.5}}

# Makers' own sets of visemes, whose morphs share a prefix. With `lips_only`, the jaw bone must open the mouth too.
viseme_sets:
  - lips_only: true  # Character Creator's V_Open and the rest
    names: {PP: explosive, FF: dentallip, CH: affricate, aa: open, E: wide, ih: lipopen, oh: tighto, ou: tight}
  - lips_only: true  # its direct visemes
    names: {PP: bmp, FF: fv, TH: th, DD: tldn, kk: kghng, CH: chj, SS: sz, RR: r, aa: ah, E: ae, ih: ih, oh: oh, ou: woo}
  - lips_only: false  # Daz's eCTRLvAA and the rest
    names:
      {PP: vm, FF: vf, TH: vth, DD: vt, kk: vk, CH: vsh, SS: vs, nn: vl, RR: ver, aa: vaa, E: veh, ih: vih, oh: vow,
       ou: vuw}

# Whole expressions, read from the muscles (a pair counts as its mean), for a face that lacks the muscle in `unless`.
emotions:
  happy:
    names: [happy, joy, smile, fun, relaxed]
    unless: mouthSmileLeft
    from: {mouthSmile: 1.05}
  sad:
    names: [sad, sorrow]
    unless: mouthFrownLeft
    from: {browInnerUp: 0.75, mouthFrown: 0.45, browOuterUp: -0.7, mouthSmile: -0.6, noseSneer: -0.4, eyeWide: -0.4}
  angry:
    names: [angry, anger]
    unless: browDownLeft
    from: {browDown: 1, noseSneer: 0.5, browInnerUp: -0.6, mouthSmile: -0.3}
  surprised:
    names: [surprised, surprise]
    unless: eyeWideLeft
    from: {browOuterUp: 0.45, eyeWide: 0.7, browDown: -0.4, mouthSmile: -0.3}

# An expression's own mouth, shown by vowels where no morph has the muscle.
mouth:
  aa: {jawOpen: 1.2, mouthClose: -1.2}
  oh: {mouthFunnel: 0.9}
  ou: {mouthPucker: 0.8}
  ih: {mouthStretch: 0.6, mouthLowerDown: 0.3, mouthUpperUp: 0.3}

blinks:
  both: [blink, eyesclosed, eyeclose, eyesclose, まばたき]
  Left: [blinkleft, blinkl, eyeclosel, winkleft]
  Right: [blinkright, blinkr, eyecloser, winkright]

looks:
  lookUp: {eyeLookUp: 1}
  lookDown: {eyeLookDown: 1}
  lookLeft: {eyeLookOutLeft: 0.5, eyeLookInRight: 0.5}
  lookRight: {eyeLookInLeft: 0.5, eyeLookOutRight: 0.5}
