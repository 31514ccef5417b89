#!/usr/bin/env node
import { runHookIfAsked } from "./hooks/main";

await runHookIfAsked();
await import("./program");
