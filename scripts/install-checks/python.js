// Installs the Python SDK in each way that we support, into an empty virtual environment, and runs the Connect page's
// agent there against the server at PAUSEPOINT_URL: node --import tsx python.js CLONE
import assert from "node:assert/strict";
import { pythonProgram, pythonSnippet, sampleAgents } from "@/components/shell/onboarding/snippets";
import { apiOf } from "@/test/support/api";
import { createLaptop } from "@/test/support/laptop";
import { findPython, offlinePip } from "@/test/support/python";
import { waitFor } from "@/test/support/wait";

const [clone] = process.argv.slice(2);
const { PAUSEPOINT_URL, PAUSEPOINT_TOKEN } = process.env;
const api = apiOf({ url: PAUSEPOINT_URL, token: PAUSEPOINT_TOKEN });
const python = (await findPython()) ?? process.exit();
const env = { ...offlinePip(python), clone };

/** An environment takes seconds less to make without a pip of its own, so the one outside installs into it. */
const afterInstalling = (/** @type {string} */ install) => `set -e
mkdir pausepoint-hello && cd pausepoint-hello
python3 -m venv --without-pip .venv
pip() { python3 -m pip --python .venv "$@"; }
${install}
test -f .venv/lib/python*/site-packages/pausepoint/py.typed
cat > agent.py <<'EOF'
${pythonProgram}
EOF
PAUSEPOINT_URL=${PAUSEPOINT_URL} PAUSEPOINT_TOKEN=${PAUSEPOINT_TOKEN} .venv/bin/python agent.py
`;

const scripts = {
  "the server": pythonSnippet(PAUSEPOINT_URL, PAUSEPOINT_TOKEN),
  "a git URL": afterInstalling('pip install "git+file://$clone#subdirectory=sdk-python"'),
  "a wheel": afterInstalling('pip wheel --no-deps -w wheels "$clone/sdk-python"\npip install wheels/pausepoint*.whl'),
};

// One at a time, because the workers would take each other's runs.
for (const [source, script] of Object.entries(scripts)) {
  const laptop = createLaptop();
  const shell = laptop.start("sh", [], env);
  let hasEnded = false;
  shell.finish(script).then(() => {
    hasEnded = true;
  });
  try {
    const { id } = await api.post("/runs", { agent: sampleAgents.python, input: 2 });
    const finished = async () => {
      assert.ok(!hasEnded, "The install failed, or the worker ended");
      const run = await api.get(`/runs/${id}`);
      return run.finishedAt && run;
    };
    assert.equal((await waitFor("the run to finish", finished, 180_000)).result, "finished");
    assert.equal(laptop.read("pausepoint-hello/hello.log"), "line 1\nline 2\n");
  } catch (error) {
    console.error(shell.output());
    throw error;
  } finally {
    // A worker that is killed outright could still be given the next run.
    await shell.kill("SIGTERM");
  }
  console.log(`Installed from ${source}, it ran an agent to its end.`);
}
