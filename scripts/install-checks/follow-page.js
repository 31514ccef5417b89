/**
 * Does what a Markdown page tells its reader to do, and checks what the page says they will see.
 *
 *   node follow-page.js CLONE PAGE
 *
 * The words after a code block's language, which readers do not see, say what to do with the block:
 *
 *   js file=PATH       Save it, at a path that starts from the clone.
 *   sh terminal=N      Paste it into that terminal, which opens in the clone, and wait for it to succeed.
 *     keeps-running    Do not wait for it to end.
 *     after-ctrl-c     Press Ctrl-C first.
 *   text [terminal=N]  This is what the last commands printed. "…" stands for any text, or alone for any lines.
 *
 * Any other block is an error, so that a page cannot gain a snippet that is never run.
 */
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Terminal } from "./terminal.js";

const [clone, page] = process.argv.slice(2);
assert.ok(clone && page, "Give the clone's folder, and the path of a page in it.");

const blocks = [...readFileSync(join(clone, page), "utf8").matchAll(/^ *```(\w*)(.*)\n([\s\S]*?)^ *```$/gm)].map(
  ([, language, words = "", text = ""]) => ({
    language,
    options: new URLSearchParams(words.trim().replaceAll(" ", "&")),
    text,
  }),
);
assert.ok(blocks.length > 0, `${page} has no code blocks.`);

// The reader's server has port 3000 and a data folder in the clone. This one must not meet a server that is in use.
const dataFolder = mkdtempSync(join(tmpdir(), "pausepoint-page-"));
const isInherited = (/** @type {string} */ name) => !/^(PAUSEPOINT_.*|DATABASE_URL|HOST)$/.test(name);
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => isInherited(name))),
  PORT: "0",
  PAUSEPOINT_DATA_DIR: dataFolder,
};

/** @type {Map<string, Terminal>} */
const terminals = new Map();

/** The first terminal starts the server, and the others are told which port it took. */
function terminalNamed(/** @type {string} */ name, /** @type {string} */ folder) {
  const [first] = terminals.values();
  const [, url] = /Pausepoint is ready at (\S+)/.exec(first?.output ?? "") ?? [];
  assert.ok(!first || url, "The page must start a server, and wait for it, before it opens a second terminal.");
  const terminal = terminals.get(name) ?? new Terminal(folder, { ...env, PAUSEPOINT_URL: url });
  terminals.set(name, terminal);
  return terminal;
}

/** A command that is still running may print more than the page shows, as a server does with its log. */
function shows(/** @type {Terminal} */ terminal, /** @type {string} */ expected) {
  const pattern = expected
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/^…\n/gm, "(?:.*\n)*")
    .replaceAll("…", ".*")
    .replaceAll(":3000", ":\\d+");
  return new RegExp(`^${pattern}${terminal.exitCode === undefined ? "" : "$"}`).test(terminal.output);
}

async function cleanUp() {
  await Promise.all([...terminals.values()].map((terminal) => terminal.close()));
  rmSync(dataFolder, { recursive: true, force: true });
}

// The terminals have process groups of their own, so a signal that ends this process would not reach them.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => cleanUp().finally(() => process.exit(1)));

try {
  /** @type {Terminal | undefined} */
  let lastUsed;
  for (const { language, options, text } of blocks) {
    const [file, name] = [options.get("file"), options.get("terminal")];
    const terminal = name ? terminalNamed(name, clone) : lastUsed;
    if (file) {
      writeFileSync(join(clone, file), text);
    } else if (language === "sh" && name && terminal) {
      if (options.has("after-ctrl-c")) await terminal.pressCtrlC();
      terminal.paste(text);
      if (!options.has("keeps-running"))
        await terminal.waitUntil(`success from:\n${text}`, () => terminal.exitCode === 0);
      lastUsed = terminal;
    } else if (language === "text" && terminal) {
      await terminal.waitUntil(`this output:\n${text}`, () => shows(terminal, text));
    } else {
      assert.fail(`${page} does not say what to do with this block:\n${text}`);
    }
  }
  console.log(`All ${blocks.length} code blocks of ${page} do what it says.`);
} finally {
  await cleanUp();
}
