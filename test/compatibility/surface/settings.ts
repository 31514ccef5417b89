import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { build } from "esbuild";
import { scratchFolder } from "@/test/support/scratch";
import { functionOf, type Shape } from "./shape";
import { sourcesOf } from "./sources";

/** Each setting is tried with all of these. Add to them, but remove none: the recorded versions list them. */
const trialValues = [
  ...["0", "1", "10", "30", "128", "400", "500", "512", "1000", "2000", "3000", "15000", "65535", "99999", "3600000"],
  ...["forever", "true", "false", "debug", "info", "warn", "error", "silent", "127.0.0.1", "::", ".pausepoint"],
  ...["single sign-on", "a.example, b.example", "https://a.example", "http://localhost:8080", "x".repeat(32)],
  ...["postgres://user@a.example/name", "postgresql://user@a.example/name"],
];

/** Some settings count only without these, and some only with them. */
const otherSettings = [
  {},
  {
    DATABASE_URL: "postgres://other.example/name",
    PAUSEPOINT_OIDC_ISSUER: "https://other.example",
    PAUSEPOINT_OIDC_CLIENT_ID: "other",
  },
];

/** Finds the server's settings by what its `readSettings` does with them. That only parses: it connects to nothing. */
export async function readSettings(checkout: string): Promise<Record<string, Shape>> {
  const outfile = join(scratchFolder(), "settings.mjs");
  const entryPoints = [sourcesOf(checkout).exporting("readSettings")];
  const { outputFiles } = await build({ entryPoints, bundle: true, packages: "external", write: false, format: "esm" });
  await build({ entryPoints, bundle: true, platform: "node", format: "esm", outfile });
  const server = await import(pathToFileURL(outfile).href);

  const outcomesOf = (setting: object) =>
    otherSettings.map((others) => {
      try {
        return server.readSettings({ ...others, ...setting });
      } catch {
        return "refused";
      }
    });
  const unset = outcomesOf({});
  const names = [...new Set(outputFiles[0].text.match(/\b[A-Z][A-Z_]{3,}\b/g))].sort();
  const settings = names.flatMap((name) => {
    const trials = trialValues.map((value) => ({ value, outcomes: outcomesOf({ [name]: value }) }));
    const accepted = trials.filter(({ outcomes }) => outcomes.some((outcome) => outcome !== "refused"));
    const likeUnset = accepted.filter(({ outcomes }) => isDeepStrictEqual(outcomes, unset));
    // A name is a setting only if a value of it changes something.
    if (likeUnset.length === accepted.length) return [];
    const values =
      accepted.length === trials.length ? { type: "string" } : { enum: accepted.map(({ value }) => value) };
    return [[name, functionOf({ ...values, ...(likeUnset[0] && { default: likeUnset[0].value }) })]];
  });
  return Object.fromEntries(settings);
}
