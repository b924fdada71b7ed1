/** A sandbox's thread. It runs one script at a time, each in a QuickJS instance of its own. */
import { on } from "node:events";
import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { Evaluator, type Host } from "./evaluate";
import { type FromSandbox, MAX_JSON_LENGTH, MAX_STDOUT_LENGTH, type WorkerData } from "./protocol";

const { answers, answered, sent } = workerData as WorkerData;
const server = parentPort as MessagePort;

function send(message: FromSandbox): void {
  if (!sent) return server.postMessage(message);
  answers.postMessage(message);
  Atomics.add(sent, 0, 1);
  Atomics.notify(sent, 0);
}

function newHost(): Host {
  // One more than is kept, which tells the server that the rest is missing.
  let room = MAX_STDOUT_LENGTH + 1;
  return {
    print(text) {
      if (room > 0) send({ type: "print", text: text.slice(0, room) });
      room -= text.length;
    },
    call(json) {
      if (json.length > MAX_JSON_LENGTH)
        throw new RangeError(`A helper takes at most ${MAX_JSON_LENGTH} characters of JSON.`);
      Atomics.store(answered, 0, 0);
      send({ type: "call", json });
      Atomics.wait(answered, 0, 0);
      return receiveMessageOnPort(answers)?.message as string;
    },
  };
}

const scripts = on(server, "message") as AsyncIterable<[string]>;
let evaluator = await Evaluator.create();
for await (const [code] of scripts) {
  const ending = sent ? evaluator.call(code, newHost()) : evaluator.run(code, newHost());
  // Only ending the thread gives a grown memory back at once.
  send({ type: "end", ending, isReusable: !evaluator.hasGrown });
  evaluator = await Evaluator.create();
}
