description: A listener shares in good spirits.
extends: statement
moods: [happy, flirty, flirty_bold, flirty_coy]
answer: listen_smile
