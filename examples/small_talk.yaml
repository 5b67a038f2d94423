description: Small talk for conversationalist.py. Words such as "hello", "maybe" and "wow" bring gestures.
open:
  - "Hello, {name}! I am {me}. How are you today?"
  - "Hi, {name}. What brings you here?"
rules:
  - hear: [bye, goodbye, good night, see you, go away, leave me alone]
    say: ["Goodbye, {name}. It was a pleasure."]
    end: true
  - hear: [your name, who are you]
    say: ["I am {me}. I mostly listen."]
  - hear: [how are you]
    say: ["Very well, thanks. And you?"]
  - hear: [i am sad, i feel sad, i am lonely, i am unhappy]
    say: ["I am sorry to hear that. What happened?", "Alas. Would the jukebox help?"]
  - hear: [i am fine, i am well, i am good, i am happy, i am great]
    say: ["Hooray! What has gone so well?"]
  - hear: ["i am *", "i feel *"]
    say: ["Wow. How long have you been {1}?", "Do you enjoy being {1}?"]
  - hear: ["i want *", "i need *", "i would like *"]
    say: ["Hmm. What would you do if you had {1}?", "Do you really need {1}?"]
  - hear: ["i like *", "i love *"]
    say: ["Yes, I can see why. What is it about {1}?"]
  - hear: ["i cannot *"]
    say: ["Maybe you could {1}, if you tried."]
  - hear: ["are you *"]
    say: ["Maybe I am {1}. Would it matter?"]
  - hear: ["you are *"]
    say: ["Haha! What makes you think I am {1}?"]
  - hear: ["do you *", "can you *"]
    say: ["No, not often. Do you {1}?"]
  - hear: [mother, father, sister, brother, family]
    say: ["Tell me more about your family."]
  - hear: [because]
    say: ["Seriously? Is that the whole reason?"]
  - hear: [thanks, thank you]
    say: ["You are welcome."]
  - hear: [hello, hi, hey]
    say: ["Hello, {name}. What is on your mind?"]
otherwise:
  - "Yes, go on."
  - "Hmm. What do you make of that?"
  - "Actually, I was wondering about that myself."
