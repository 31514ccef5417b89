import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import { root } from "./commands.js";

const inBoth = ["httpx==0.28.1", "openai==2.29.0", "pytest==9.1.1", "pytest-asyncio==1.4.0"];

/** There are two because conda-forge's LangGraph and OpenAI Agents SDK cannot be installed together. */
export const environments = {
  oldest: {
    python: "3.10",
    packages: [
      ...inBoth,
      "anthropic==0.86.0",
      "hatchling==1.32.0",
      "langchain-openai==1.1.11",
      "langgraph==1.1.3",
      "mypy==1.20.0",
      "pydantic==2.13.3",
      "ruff==0.16.9",
    ],
  },
  recent: {
    python: "3.13",
    packages: [...inBoth, "anthropic==1.4.0", "openai-agents==0.10.5", "pydantic==2.13.4"],
  },
};

/** @typedef {keyof typeof environments} EnvironmentName */

const succeeds = (/** @type {string} */ program, /** @type {string[]} */ ...args) =>
  spawnSync(program, args, { stdio: "ignore" }).status === 0;

/** Does not block, so that the lock is kept fresh. What the program prints goes to standard error. */
async function run(/** @type {string} */ program, /** @type {string[]} */ ...args) {
  const [code] = await once(spawn(program, args, { stdio: ["ignore", 2, 2] }), "close");
  if (code !== 0) throw new Error(`\`${program} ${args.slice(0, 2).join(" ")}\` failed`);
}

/**
 * @param {string} folder
 * @param {{ python: string, packages: string[] }} pins
 */
async function install(folder, { python, packages }) {
  if (succeeds("micromamba", "--version")) {
    const from = ["--override-channels", "--channel", "conda-forge"];
    const wanted = [`python=${python}`, "pip", ...packages];
    return run("micromamba", "create", "--yes", "--quiet", "--prefix", folder, ...from, ...wanted);
  }
  const isFit = `import ensurepip, sys; assert sys.version_info >= (${environments.oldest.python.replace(".", ", ")})`;
  const base = [`python${python}`, "python3"].find((program) => succeeds(program, "-c", isFit));
  if (!base) throw new Error(`it needs micromamba, or Python ${environments.oldest.python} or later with venv`);
  await run(base, "-m", "venv", folder);
  await run(join(folder, "bin/python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", ...packages);
}

/**
 * The interpreter of an environment under .cache/, which is set up first if need be. If that cannot be done, it says
 * why and gives nothing, and under CI it throws.
 * @param {EnvironmentName} name
 * @returns {Promise<string | undefined>}
 */
export async function pythonOf(name) {
  const own = process.env[`PAUSEPOINT_TEST_PYTHON_${name.toUpperCase()}`];
  if (own) return own;

  const folder = join(root, ".cache", `python-${name}`);
  const python = join(folder, "bin/python");
  // The record is written last, so an install that was cut short is done again. An environment does not survive a move.
  const record = join(folder, "installed.json");
  const wanted = JSON.stringify({ folder, ...environments[name] });
  const isReady = () => existsSync(python) && existsSync(record) && readFileSync(record, "utf8") === wanted;
  if (isReady()) return python;

  mkdirSync(join(root, ".cache"), { recursive: true });
  const everySecondFor15Minutes = { retries: 900, factor: 1, minTimeout: 1000 };
  const unlock = await lock(folder, { realpath: false, stale: 30_000, retries: everySecondFor15Minutes });
  try {
    if (isReady()) return python;
    console.error(`Setting up Python in .cache/python-${name}…`);
    rmSync(record, { force: true });
    rmSync(folder, { recursive: true, force: true });
    await install(folder, environments[name]);
    writeFileSync(record, wanted);
    return python;
  } catch (error) {
    const problem = `The Python environment "${name}" cannot be set up: ${error instanceof Error ? error.message : error}.`;
    if (process.env.CI) throw new Error(`${problem} CI must run the checks that need it.`);
    console.error(`${problem} The checks that need it are skipped.`);
  } finally {
    await unlock();
  }
}
