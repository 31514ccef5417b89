import { runHookIfAsked } from "@/attach/hooks/main";

await runHookIfAsked();
await import("./program");
