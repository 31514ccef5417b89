import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { routes } from "@/lib/contract/routes.generated";

const sources = ["app", "components", "lib/client"]
  .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((file) => join(folder, file)))
  .filter((file) => /(?<!\.test)\.tsx?$/.test(file))
  .map((file) => ({ file, text: readFileSync(file, "utf8") }));

const filesWith = (pattern: RegExp) => sources.flatMap(({ file, text }) => (pattern.test(text) ? file : [])).sort();

/** These change nothing. They are POSTs only because their input is too complex for an address. */
const readsByPost = ["forecastScopes", "previewSchedule", "planSchedules", "tryRule"];

test("the only commands that the dashboard sends to the HTTP API are Pause and Kill", () => {
  const named = sources.flatMap(({ text }) => [
    ...text.matchAll(/\b(?:callApi|apiQuery|revisedQuery|usePreview)\(\s*"(\w+)"/g),
  ]);
  const commands = named
    .map(([, name]) => name)
    .filter((name) => !routes[name].startsWith("GET ") && !readsByPost.includes(name));
  expect([...new Set(commands)].sort()).toEqual(["killRuns", "placeHold"]);
});

test("the dashboard makes no request that the test above would miss", () => {
  // These pass on the name that `usePreview`, `revisedQuery` or `apiQuery` was given.
  expect(filesWith(/\bcallApi\(\s*[^\s"]/)).toEqual([
    "components/assurance/drills/schedules/use-preview.ts",
    "lib/client/engine/run/queries.ts",
    "lib/client/shared/query.ts",
  ]);
  // session.ts signs in and out, which is not part of the API.
  expect(filesWith(/(?<![.\w])fetch\(/)).toEqual(["lib/client/shared/api.ts", "lib/client/shared/session.ts"]);
});
