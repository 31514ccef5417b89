import { describe, expect, test } from "vitest";
import { json } from "@/attach/files/json";
import { toml } from "@/attach/files/toml";
import { planUnwrapping, planWrapping } from "./plan";

const gateway = { program: ["/bin/node", "/my tools/pp.js"], flags: [["--credentials", "/c.json"]] };
const start = (agent, name, ...rest) => ({
  command: "/bin/node",
  args: ["/my tools/pp.js", "mcp", "--agent", agent, "--label", `server=${name}`, "--credentials", "/c.json", ...rest],
});
const wrap = (client, text, names = [], other = gateway) => planWrapping({ client }, text, names, other);
const unwrap = (client, text, names = [], original = undefined) =>
  planUnwrapping({ client }, text, names, original).text;
const variable = (name) => `$\{${name}}`;

const vscode = `{
	// Mine
	"inputs": [{ "id": "key", "type": "promptString" }],
	"servers": {
		"files": {
			"type": "stdio",
			"command": "npx", // the latest
			"args": [
				"-y", // never ask
				"--",
				"${variable("workspaceFolder")}",
			],
			"cwd": "/srv", "env": { "A": "${variable("env:A")}" },
		},
		"bare": { "command": "/opt/my tools/serve" },
		"remote": {
			"type": "http",
			"url": "https://mcp.example.com/mcp",
			"headers": { "Authorization": "Bearer ${variable("input:key")}" } // from the vault
		},
	},
}`;

const codex = `model = "o5" # cheap
mcp_servers.dotted.command = "serve"

[mcp_servers.files] # mine
command = "npx" # the latest
args = [
  "-y", # never ask
  'C:\\data',
]

[mcp_servers.files.env]
A = "1"

[mcp_servers."my remote"]
url = "https://mcp.example.com/mcp" # theirs
bearer_token_env_var = "THEIR_TOKEN"
env_http_headers = { X-Team = "TEAM" }
tool_timeout_sec = 30

[mcp_servers."my remote".http_headers]
X-Region = "eu"

[features]
hooks = true
`;

describe.each([
  ["LF", "\n"],
  ["CRLF", "\r\n"],
])("with %s", (_, lineEnd) => {
  const withEnds = (text) => text.replaceAll("\n", lineEnd);
  const commentsIn = (text) => text.match(/(?<=\s)(\/\/|#) .*/g).sort();

  test("VS Code's servers are wrapped, with their variables, comments and other settings", () => {
    const { text } = wrap("vscode", withEnds(vscode));
    expect(json.parse(text).servers).toEqual({
      files: {
        type: "stdio",
        ...start("vscode", "files", "--", "npx", "-y", "--", variable("workspaceFolder")),
        cwd: "/srv",
        env: { A: variable("env:A") },
      },
      bare: start("vscode", "bare", "--", "/opt/my tools/serve"),
      remote: {
        type: "stdio",
        ...start(
          "vscode",
          "remote",
          "--upstream",
          "https://mcp.example.com/mcp",
          "--header-env",
          "Authorization=MCP_HEADER_AUTHORIZATION",
        ),
        env: { MCP_HEADER_AUTHORIZATION: `Bearer ${variable("input:key")}` },
      },
    });
    expect(commentsIn(text)).toEqual(commentsIn(vscode));
    expect(withEnds(text.replaceAll("\r", ""))).toBe(text);
  });

  test("Codex's servers are wrapped, however their tables are written", () => {
    const { text } = wrap("codex", withEnds(codex));
    const headers = [
      "--header-env",
      "X-Region=MCP_HEADER_X_REGION",
      "--header-env",
      "X-Team=TEAM",
      "--bearer-env",
      "THEIR_TOKEN",
    ];
    expect(toml.parse(text)).toEqual({
      model: "o5",
      features: { hooks: true },
      mcp_servers: {
        dotted: start("codex", "dotted", "--", "serve"),
        files: { ...start("codex", "files", "--", "npx", "-y", "C:\\data"), env: { A: "1" } },
        "my remote": {
          ...start("codex", "my remote", "--upstream", "https://mcp.example.com/mcp", ...headers),
          env: { MCP_HEADER_X_REGION: "eu" },
          env_vars: ["TEAM", "THEIR_TOKEN"],
          tool_timeout_sec: 30,
        },
      },
    });
    expect(commentsIn(text)).toEqual(commentsIn(codex));
    expect(withEnds(text.replaceAll("\r", ""))).toBe(text);
  });

  test.each([
    ["vscode", vscode, json, ["files", "bare"]],
    ["codex", codex, toml, ["files", "dotted"]],
    [
      "codex",
      '[mcp_servers]\na = { command = "x" }\nb = { url = "http://localhost/mcp", enabled = false }',
      toml,
      ["a"],
    ],
  ])("undoing gives %s its settings back, and its commands' very bytes", (client, sample, format, commands) => {
    const before = withEnds(sample);
    const wrapped = wrap(client, before).text;
    expect(wrap(client, wrapped).text).toBe(wrapped);
    expect(format.parse(unwrap(client, wrapped))).toEqual(format.parse(before));
    expect(unwrap(client, wrapped, [], before)).toBe(before);
    expect(unwrap(client, wrap(client, before, commands).text)).toBe(before);
  });
});

test("undoing one server leaves the others wrapped", () => {
  const { servers } = json.parse(unwrap("vscode", wrap("vscode", vscode).text, ["bare"], vscode));
  expect([servers.files.command, servers.bare.command]).toEqual(["/bin/node", "/opt/my tools/serve"]);
});

test("wrapping again changes the program and the flags that are given, and keeps the rest", () => {
  const flags = [["--agent", "mine"], ["--trust-hints"], ["--label", "team=a"], ...gateway.flags];
  const first = wrap("cursor", '{"mcpServers":{"a":{"command":"x","args":["y"]}}}', [], { ...gateway, flags }).text;
  const moved = {
    program: ["/n", "/p.js"],
    flags: [
      ["--label", "team=b"],
      ["--credentials", "/d"],
    ],
  };
  expect(json.parse(wrap("cursor", first, [], moved).text).mcpServers.a).toEqual({
    command: "/n",
    args: "/p.js mcp --agent mine --label server=a --trust-hints --label team=b --credentials /d -- x y".split(" "),
  });
});

test("Claude Code's servers for each project are found, and Gemini's httpUrl comes back", () => {
  const claude = '{"mcpServers":{"a":{"command":"x"}},"projects":{"/p":{"mcpServers":{"a":{"command":"y"}}}}}';
  expect(wrap("claude-code", claude).servers.map(({ name }) => name)).toEqual(["a", "a (in /p)"]);
  const gemini = '{"mcpServers":{"a":{"httpUrl":"http://localhost:1/mcp","trust":true}}}';
  const wrapped = wrap("gemini", gemini).text;
  expect(json.parse(wrapped).mcpServers.a).toEqual({
    ...start("gemini", "a", "--upstream", "http://localhost:1/mcp"),
    trust: true,
  });
  expect(json.parse(unwrap("gemini", wrapped))).toEqual(json.parse(gemini));
});

const url = "https://mcp.example.com/mcp";
test.each([`${url}?key=hunter2`, `${url}/hunter2-aaaa-bbbb-cccc`])("%s stays out of the arguments", (url) => {
  const text = JSON.stringify({ mcpServers: { a: { url } } });
  const wrapped = wrap("cursor", text, ["a"]).text;
  expect(json.parse(wrapped).mcpServers.a).toEqual({
    ...start("cursor", "a", "--upstream-env", "MCP_UPSTREAM_URL"),
    env: { MCP_UPSTREAM_URL: url },
  });
  expect(wrap("cursor", wrapped).text).toBe(wrapped);
  expect(json.parse(unwrap("cursor", wrapped))).toEqual(json.parse(text));
});

test.each([
  [{ type: "sse", url }, /NOT COVERED.*old SSE/, false],
  [{ type: "ws", url }, /NOT COVERED.*"ws"/, false],
  [{ url, oauth: { clientId: "x" } }, /NOT COVERED.*OAuth/, false],
  [{ url, headersHelper: "./sign" }, /NOT COVERED.*makes its headers/, false],
  [{ url, headers: ["A: b"] }, /NOT COVERED.*headers must map/, false],
  [{ url: "https://ann:pw@mcp.example.com" }, /NOT COVERED.*has a password/, false],
  [{ url: "unix:///tmp/s" }, /NOT COVERED.*not http/, false],
  [{ command: "npx -y server" }, /NOT COVERED.*Move them to args/, false],
  [{ command: "x", args: "y" }, /NOT COVERED.*not a list/, false],
  [{ command: "x", sandboxEnabled: true }, /NOT COVERED.*sandbox/, false],
  [null, /NOT COVERED.*not an object/, false],
  [{ command: "pausepoint", args: ["mcp", "--agent", "a", "--", "x"] }, /already runs the gateway/, false],
  [{ url }, /NOT COVERED.*may sign in with OAuth.*--server/, true],
  [{ url: "http://localhost/sse" }, /NOT COVERED.*may use the old SSE.*--server/, true],
])("%j is left as it is, and named", (entry, fate, isWrappedIfNamed) => {
  const text = JSON.stringify({ mcpServers: { a: entry } });
  expect(wrap("cursor", text)).toMatchObject({ text, servers: [{ name: "a", fate: expect.stringMatching(fate) }] });
  expect(wrap("cursor", text, ["a"]).text !== text).toBe(isWrappedIfNamed);
});
