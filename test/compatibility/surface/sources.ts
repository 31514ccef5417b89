import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Finds a checkout's source files by what they declare. Files move between versions, so no path is fixed. */
export function sourcesOf(checkout: string) {
  const sources = ["lib", "sdk/src", "server"]
    .map((folder) => join(checkout, folder))
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file)))
    .filter((file) => file.endsWith(".ts"))
    .map((file) => ({ file, text: readFileSync(file, "utf8") }));
  const matching = (pattern: string) =>
    sources.filter(({ text }) => new RegExp(pattern, "m").test(text)).map(({ file }) => file);
  return {
    exporting(name: string): string {
      const [file] = matching(`^export (type|interface|function) ${name}\\b`);
      if (!file)
        throw new Error(`No source file exports ${name}. If it has a new name, use that in ${import.meta.dirname}.`);
      return file;
    },
    /** The files that add to an interface from inside a `declare module`. */
    extending: (name: string) => matching(`^ +interface ${name}\\b`),
  };
}
