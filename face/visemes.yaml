# The mouth's shape for each viseme. `jaw` and `lips` say how strongly it holds them against its neighbours: a "k"
# cares little about the lips, so in "coo" they are rounded already. `lead` is how early the lips start, in seconds.
sil: {jaw: 0.8, lips: 0.5, lead: 0.07, muscles: {}}
PP: {jaw: 1.0, lips: 0.4, lead: 0.06, muscles: {jawOpen: 0.08, mouthPress: 0.35, mouthRollUpper: 0.15, mouthRollLower: 0.15}}
FF: {jaw: 1.2, lips: 0.8, lead: 0.06, muscles: {jawOpen: 0.12, mouthRollLower: 0.75, mouthUpperUp: 0.25}}
TH: {jaw: 0.9, lips: 0.7, lead: 0.06, muscles: {jawOpen: 0.18, tongueOut: 0.3, mouthUpperUp: 0.15, mouthLowerDown: 0.15}}
DD: {jaw: 0.8, lips: 0.3, lead: 0.06, muscles: {jawOpen: 0.12, mouthUpperUp: 0.15, mouthLowerDown: 0.25, mouthStretch: 0.1}}
kk: {jaw: 0.4, lips: 0.2, lead: 0.06, muscles: {jawOpen: 0.2, mouthUpperUp: 0.1, mouthLowerDown: 0.2, mouthStretch: 0.1}}
CH: {jaw: 1.5, lips: 1.3, lead: 0.09, muscles: {jawOpen: 0.07, mouthFunnel: 0.55, mouthUpperUp: 0.25, mouthLowerDown: 0.25}}
SS: {jaw: 1.8, lips: 0.5, lead: 0.06, muscles: {jawOpen: 0.04, mouthUpperUp: 0.22, mouthLowerDown: 0.35, mouthStretch: 0.25}}
nn: {jaw: 0.6, lips: 0.25, lead: 0.06, muscles: {jawOpen: 0.16, mouthUpperUp: 0.1, mouthLowerDown: 0.2}}
RR: {jaw: 0.7, lips: 0.9, lead: 0.08, muscles: {jawOpen: 0.14, mouthFunnel: 0.3, mouthPucker: 0.3, mouthLowerDown: 0.1}}
aa: {jaw: 1.0, lips: 0.8, lead: 0.07, muscles: {jawOpen: 0.52, mouthUpperUp: 0.12, mouthLowerDown: 0.2}}
E: {jaw: 1.0, lips: 0.9, lead: 0.07, muscles: {jawOpen: 0.32, mouthStretch: 0.3, mouthUpperUp: 0.18, mouthLowerDown: 0.28, mouthDimple: 0.15}}
ih: {jaw: 0.9, lips: 0.9, lead: 0.07, muscles: {jawOpen: 0.16, mouthStretch: 0.35, mouthUpperUp: 0.2, mouthLowerDown: 0.3, mouthDimple: 0.25}}
oh: {jaw: 1.0, lips: 1.6, lead: 0.11, muscles: {jawOpen: 0.38, mouthFunnel: 0.5, mouthPucker: 0.4}}
ou: {jaw: 0.9, lips: 2.0, lead: 0.12, muscles: {jawOpen: 0.14, mouthFunnel: 0.35, mouthPucker: 0.8}}
