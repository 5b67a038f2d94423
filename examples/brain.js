// A servant with its brain in Node.js: it fetches things for whoever asks.
//
//   npm install ws
//   node examples/brain.js ws://127.0.0.1:7777/lounge [TOKEN]
//
// Then say "Jeeves, come here", "Jeeves, fetch the cup" or "Jeeves, goodbye" in the lounge.
// docs/protocol.md lists the calls.

const WebSocket = require("ws");

const [url = "ws://127.0.0.1:7777/lounge", token] = process.argv.slice(2);
const socket = new WebSocket(url);
const pending = new Map();
let serial = 0;
let me = null;
let errands = Promise.resolve();

function call(name, args = {}, extra = {}) {
  const id = ++serial;
  socket.send(JSON.stringify({ id, call: name, args, ...extra }));
  return new Promise((resolve, reject) => pending.set(id, { resolve, reject }));
}

// Resolves when the action is over.
async function perform(name, args) {
  const { status, reason } = await call(name, args, { wait: true });
  if (status === "failed") throw new Error(reason);
}

async function obey({ avatar: caller, text }) {
  const wanted = text.match(/(?:fetch|bring)(?: me)?(?: the| an?)? ([\w ]+)/i);
  await call("look_at", { target: caller });
  if (wanted) {
    const [thing] = await call("objects", { keyword: wanted[1] });
    if (!thing) throw new Error(`I see no ${wanted[1]}`);
    await call("say", { text: `One ${thing.label.toLowerCase()}, coming up.` });
    await perform("give", { item: thing.id, to: caller });
  } else if (/come/i.test(text)) {
    await perform("walk_to", { target: caller });
  } else if (/goodbye/i.test(text)) {
    await perform("play", { gesture: "wave" });
    return socket.close();
  }
  await call("express", { expression: "smile", hold: 3 });
  await perform("play", { gesture: "bow" });
}

socket.on("open", async () => {
  me = await call("join", { name: "Jeeves", position: [0, 0, -1] }, { version: 1, token });
  await call("subscribe", { events: ["Spoke"] });
  await call("set_mood", { mood: "happy", level: 0.5 });
  const present = await call("users");
  console.log(`Joined. Here: ${present.map((user) => user.name).join(", ")}`);
});

socket.on("message", (data) => {
  const message = JSON.parse(data);
  const waiting = pending.get(message.id);
  pending.delete(message.id);
  if (waiting) {
    "error" in message ? waiting.reject(new Error(message.error)) : waiting.resolve(message.result);
  } else if (message.event === "Spoke" && message.avatar !== me.id && /jeeves/i.test(message.text)) {
    errands = errands.then(() => obey(message)).catch((error) => call("say", { text: `Sorry: ${error.message}.` }));
  }
});

socket.on("error", (error) => console.error(error.message));
socket.on("close", (code, reason) => {
  if (reason.length) console.error(String(reason));
  process.exit(code === 1000 || code === 1005 ? 0 : 1);
});
