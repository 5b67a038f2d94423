description: A listener is glad.
words: [wonderful, lovely, great, fantastic, brilliant, beautiful, glad, happy, love, thanks, thank you, congratulations]
answer: listen_smile
