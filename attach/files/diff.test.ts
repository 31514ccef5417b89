import { expect, test } from "vitest";
import { describeChange } from "./diff";

const shown = (entry) => describeChange("mcp.json", "", JSON.stringify(entry, null, 2));

test.each([
  { env: { API_KEY: "hunter2" } },
  { env: { GITHUB_PAT: "ghp_hunter2aaaaaaaaaaaaaaaaaaaaaaaa" } },
  { args: ["--access-token", "hunter2"] },
  { args: ["--api-key=hunter2"] },
  { args: ["-e", "DB_PASSWORD=hunter2"] },
  { args: ["--header", "Authorization: Bearer hunter2"] },
  { args: ["postgres://ann:p@hunter2@db/shop"] },
  { url: "https://mcp.example.com/mcp?a=1&apiKey=hunter2" },
  { url: "https://mcp.example.com/s/hunter2aaaaaaaaaaaaaaaaaaaaaaaa/mcp" },
])("the secret in %j is hidden", (entry) => {
  expect(shown(entry)).toContain("(hidden)");
  expect(shown(entry)).not.toContain("hunter2");
});

test("paths, flags and variables are shown", () => {
  const args = ["--no-key", "--credentials", "/keys/localhost-0123456789ab.json", "http://localhost:1/a@b"];
  expect(shown({ args, env: { API_KEY: "$".concat("{env:KEY}") } })).not.toContain("hidden");
});
