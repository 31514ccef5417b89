// Starts the stand-in model for sdk-python/tests/frameworks/, and prints its address. Its script is Python's: it asks in
// lines of JSON, and is answered on standard input. It runs until that closes.
import { createInterface } from "node:readline";
import { startStandInModel } from "@/examples/frameworks/stand-in/server";

const waiting = new Map();
let questions = 0;

function ask(question, transcript) {
  const id = ++questions;
  console.log(JSON.stringify({ id, question, transcript }));
  return new Promise((resolve) => waiting.set(id, resolve));
}

const model = await startStandInModel({
  reply: (transcript) => ask("reply", transcript),
  async beforeEnd(transcript, hungUp) {
    if (!(await ask("stalls", transcript))) return;
    if (!hungUp.aborted) await new Promise((resolve) => hungUp.addEventListener("abort", resolve));
    await ask("hung_up", transcript);
  },
});
console.log(model.baseURL);
for await (const line of createInterface(process.stdin)) {
  const { id, answer } = JSON.parse(line);
  waiting.get(id)(answer);
  waiting.delete(id);
}
model.close();
