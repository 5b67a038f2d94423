label: Fists clenched
spine: {bend: 4}
head: {nod: 4, jut: 6}
shrug: 6
hands: {arm: {swing: -5, out: 7, bend: 20}, wrist: {flex: 10}, shape: fist}
