description: Take a hand that is offered.
extends: shake_hands
hidden: true
states:
  offer: {do: {reach: {seconds: 0.75}, answer: null}}
