label: Craning
spine: {bend: 8, lean: 8}
head: {tilt: 16, nod: -12, jut: 10}
