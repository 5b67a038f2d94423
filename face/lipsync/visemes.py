"""The 15 Oculus visemes, and the English phones that each stands for."""

VISEMES = ("sil", "PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR", "aa", "E", "ih", "oh", "ou")
VISEME = {name: index for index, name in enumerate(VISEMES)}
VISEME_COUNT = len(VISEMES)
SIL, PP, FF, TH, DD, KK, CH, SS, NN, RR, AA, EH, IH, OH, OU = range(VISEME_COUNT)

_PHONES = {
    PP: "P B M",
    FF: "F V",
    TH: "TH DH",
    DD: "T D",
    KK: "K G NG HH",
    CH: "CH JH SH ZH",
    SS: "S Z",
    NN: "N L",
    RR: "R ER",
    AA: "AA AE AH AY AW",
    EH: "EH EY",
    IH: "IH IY Y",
    OH: "AO OW OY",
    OU: "UW UH W",
}
PHONE_VISEMES = {phone: viseme for viseme, phones in _PHONES.items() for phone in phones.split()}


def viseme_of(phone: str) -> int:
    """The viseme of an ARPAbet phone, with or without its stress digit. Silence and noise are `sil`."""
    return PHONE_VISEMES.get(phone.upper().rstrip("012"), SIL)
