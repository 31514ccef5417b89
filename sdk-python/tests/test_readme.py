import re
import subprocess
import sys
from pathlib import Path


def test_the_readme_s_worker_runs_as_pasted(server, api, agent_name):
    readme = (Path(__file__).parents[1] / "README.md").read_text()
    program = re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1].replace('"refunds"', repr(agent_name))
    with subprocess.Popen([sys.executable, "-c", program], env=server.env, stdout=subprocess.PIPE, text=True) as worker:
        try:
            api.until(api.start(agent_name, ["A-1"]), "completed")
        finally:
            worker.terminate()
        assert worker.stdout.read() == "Refunded 500 cents for A-1\n"
    assert worker.returncode == 0
