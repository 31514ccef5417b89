/**
 * Proves that the installed hook fires and blocks. The mock model asks the user's own program for one write, and then for
 * the very same call again. The gate admits the first, hears of its end, and refuses the second as a duplicate. That
 * takes the path of any denial, and needs no hold and no switch in the hook.
 */
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { harmless } from "@/attach/files/diff";
import { commandToPaste } from "@/attach/files/program";
import { type ProgramName, programTitles } from "@/attach/hooks/programs/names";
import { type Launch, launches } from "./launches";
import { startMockModel } from "./mock-model";

const CHECK_SECONDS = 90;

interface Trial {
  /** For each write that the model asked for and heard back from, whether the file appeared. */
  wrote: boolean[];
  wasModelAsked: boolean;
  /** What the program told the model, and what it printed. */
  told: string;
  output: string;
  isMissing: boolean;
  isTimedOut: boolean;
}

async function runTrial(launch: Launch, folder: string): Promise<Trial> {
  const file = join(folder, "check.txt");
  const call = { ...launch.write(file), id: `check_${randomUUID()}` };
  const wrote: boolean[] = [];
  let wasModelAsked = false;
  let told = "";
  const model = await startMockModel(({ results }) => {
    if (results.length > 0 && wrote.length < 2) {
      wrote.push(existsSync(file));
      rmSync(file, { force: true });
      told = results.at(-1) ?? "";
    }
    wasModelAsked = true;
    return wrote.length === 0 || (wrote.length === 1 && wrote[0]) ? [call] : [];
  });
  const options = {
    env: { ...process.env, ...launch.env(model.url) },
    timeout: CHECK_SECONDS * 1000,
    maxBuffer: 2 ** 26,
  };
  return new Promise<Trial>((resolve) => {
    execFile(launch.command, launch.args(model.url, folder), options, (error, stdout, stderr) => {
      const ending = { isMissing: error?.code === "ENOENT", isTimedOut: error?.killed === true };
      // A write that comes late is no more blocked than one that comes at once.
      if (wrote.length === 2) wrote[1] ||= existsSync(file);
      resolve({ wrote, wasModelAsked, told, output: stdout + stderr, ...ending });
    }).stdin?.end();
  }).finally(model.close);
}

function faultIn(trial: Trial, name: ProgramName): string | undefined {
  const title = programTitles[name];
  const { command, skipAdvice } = launches[name];
  const { wrote, wasModelAsked, told, output, isMissing, isTimedOut } = trial;
  const lastWords = `It printed: ${output.trim().slice(-1000)}`;
  if (isMissing) return `There is no \`${command}\` on the PATH. Install ${title}, or add its folder to the PATH.`;
  if (!wasModelAsked)
    return `${title} never asked the check's mock model. Managed settings may choose its provider. ${lastWords}`;
  if (wrote[0] === false)
    return `${title} did not make a write that it should have been allowed. It told the model: ${told}`;
  if (wrote.length < 2 && isTimedOut)
    return `${title} was still waiting after ${CHECK_SECONDS} s. If its agent is paused, check again after the resume.`;
  if (wrote.length < 2) return `${title} ended before the check did. ${lastWords}`;
  if (wrote[1])
    return `The hook did not stop a write, so a pause would NOT stop ${title}. Install it with \`${commandToPaste("attach", name)}\`. ${skipAdvice}`;
  // Claude Code prints the denial of a repeated call, but leaves it out of the conversation.
  if (!(told + output).includes("was not performed again"))
    return `The second write was stopped, but not by Pausepoint's gate, so nothing is proved. ${lastWords}`;
  return undefined;
}

export async function check(name: ProgramName): Promise<void> {
  const title = programTitles[name];
  console.log(`Running ${title} in this folder, with your settings and a mock model…`);
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "pausepoint-check-")));
  try {
    const fault = faultIn(await runTrial(launches[name], folder), name);
    if (fault === undefined) {
      console.log(`The hook works. ${title} made the write that Pausepoint admitted, and not the one that it refused.`);
    } else {
      console.error(harmless(`The check failed. ${fault}`));
      process.exitCode = 1;
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
