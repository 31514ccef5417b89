// Starts a test's server for sdk-python/tests/, and prints its address and token as a line of JSON. It runs until its
// standard input closes, so even a pytest that is killed leaves nothing behind.
import { text } from "node:stream/consumers";
import { startServer } from "./server";
import { findProgram } from "./system-programs";

const env = JSON.parse(process.argv[2] ?? "{}");
const server = await startServer({ database: findProgram("initdb") ? "postgres" : "embedded", env });
console.log(JSON.stringify({ url: server.url, token: server.token }));
await text(process.stdin);
await server.kill();
