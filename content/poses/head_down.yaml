label: Head down
spine: {bend: 4}
head: {nod: 22, jut: 4}
