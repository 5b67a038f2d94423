label: Head tilted
spine: {lean: 2}
head: {tilt: 15, nod: 2}
