import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { findPython } from "@/test/support/python";
import { scratchFolder } from "@/test/support/scratch";
import { findBreaks } from "./surface/compare";
import { readPython } from "./surface/python";

const python = await findPython();

const sample = {
  "pyproject.toml": 'requires-python = ">=3.10"',
  "src/pausepoint/testing.py": "__all__ = []",
  "src/pausepoint/__init__.py": `
from dataclasses import dataclass
from typing import Literal, overload

__all__ = ["Refusal", "Retry", "Run", "Worker", "agent", "attach"]

class Refusal(ValueError): ...

@dataclass
class Retry:
    attempts: int = 3

@dataclass
class Run:
    status: str

class _Attachment:
    @property
    def run_id(self) -> str: ...
    def __enter__(self): ...

class Worker:
    def __init__(self, *, name: str | None = None, retry: Retry | None = None):
        self.id = ""
    async def stop(self, timeout: float = 25) -> Run: ...
    def progress(self, done: int, total: int): ...

@overload
def agent(function: int, /) -> int: ...
@overload
def agent(*, overrun: Literal["wait", "abort"]) -> int: ...
def agent(*args, **kwargs): ...

def attach() -> "_Attachment": ...
`,
};

/** The surface of the sample, after each `[before, after]` has been replaced in it. */
function surfaceWith(edits: string[][], files: Record<string, string> = sample) {
  const folder = scratchFolder();
  for (const [before] of edits) expect(Object.values(files).join()).toContain(before);
  for (const [name, text] of Object.entries(files)) {
    const edited = edits.reduce((edited, [before, after]) => edited.replace(before, after), text);
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), edited);
  }
  return readPython(folder, python);
}

describe.skipIf(!python)("the comparison of Python packages", () => {
  let released = null;
  beforeAll(async () => {
    released = await surfaceWith([]);
  });

  test("finds each kind of break", async () => {
    const cases = [
      [">=3.10", ">=3.11", "pausepoint on Python >=3.10 has gone"],
      ['"Retry", ', "", "Retry from pausepoint has gone"],
      ["(ValueError)", "(Exception)", "Refusal from pausepoint > its base ValueError has gone"],
      ["status: str", "status: str | None", "Run from pausepoint > instance > status can now be null"],
      ["name: str | None = None", "name: str", "constructor > name is now required"],
      ["retry: Retry | None", "retry: Retry", "constructor > retry can no longer be null"],
      ["self.id", "self._id", "Worker from pausepoint > instance > id has gone"],
      ["float = 25", "float = 5", "stop > timeout no longer defaults to 25"],
      ["async def stop", "def stop", "stop > result can no longer be Coroutine"],
      ["done: int, total: int", "total: int, done: int", "progress > done as argument 1 has gone"],
      ['"wait", "abort"', '"wait"', 'agent from pausepoint > overrun can no longer be "abort"'],
      ["def run_id", "def id", "attach from pausepoint > result > run_id has gone"],
      ["__enter__", "__aenter__", "attach from pausepoint > result > __enter__ has gone"],
    ];
    const { "src/pausepoint/testing.py": _, ...others } = sample;
    const breaks = findBreaks(released, await surfaceWith(cases, others)).join("\n");
    for (const [, , expected] of cases) expect(breaks).toContain(expected);
    expect(breaks).toContain("python: import pausepoint.testing has gone");
  });

  test("allows additions, and changes to what is private", async () => {
    const present = await surfaceWith([
      ['"Refusal", ', '"Attachment", "Refusal", '],
      ["class _Attachment", "class Attachment"],
      ['"_Attachment"', "Attachment"],
      ["attempts: int = 3", "attempts: int = 3\n    backoff: float = 1"],
      ["status: str", "status: str\n    agent: str"],
      ["(self, *, name", "(self, name"],
      ["total: int", 'total: float | None = None, note: str = ""'],
      ['"wait", "abort"', '"wait", "abort", "kill"'],
    ]);
    expect(findBreaks(released, present)).toEqual([]);
  });

  test("refuses a public module that does not say what it exports", async () => {
    await expect(surfaceWith([["__all__ = []", ""]])).rejects.toThrow("pausepoint.testing can be imported");
  });
});
