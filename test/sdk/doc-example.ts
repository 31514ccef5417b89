import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { cacheFolder } from "@/test/support/embedded-template";
import { folderUntilExit } from "@/test/support/scratch";

/** Runs the first TypeScript block of a page in docs/, against the SDK's source. */
export async function runFirstExample(page: string): Promise<void> {
  const text = await readFile(new URL(`../../docs/${page}`, import.meta.url), "utf8");
  const code = /^```ts\n(.*?)^```/ms.exec(text)?.[1];
  if (!code) throw new Error(`docs/${page} has no example`);
  const folder = folderUntilExit(cacheFolder, "example-");
  await writeFile(join(folder, "example.ts"), code.replaceAll('"pausepoint-sdk', '"pausepoint/sdk'));
  await import(join(folder, "example.ts")).finally(() => rm(folder, { recursive: true }));
}
