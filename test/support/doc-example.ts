import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { cacheFolder } from "./embedded-template";
import { folderUntilExit } from "./scratch";

/** Runs the first TypeScript block of a page in docs/, against the SDK's source. */
export function runFirstExample(page: string): Promise<void> {
  return runExample(page, 0);
}

export async function runExample(page: string, index: number): Promise<void> {
  const text = await readFile(new URL(`../../docs/${page}`, import.meta.url), "utf8");
  const code = [...text.matchAll(/^```ts\n(.*?)^```/gms)][index]?.[1];
  if (!code) throw new Error(`docs/${page} has no example`);
  const folder = folderUntilExit(cacheFolder, "example-");
  await writeFile(join(folder, "example.ts"), code.replaceAll('"pausepoint-sdk', '"pausepoint/sdk'));
  await import(join(folder, "example.ts")).finally(() => rm(folder, { recursive: true }));
}
