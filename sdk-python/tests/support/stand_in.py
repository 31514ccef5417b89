import json
import subprocess
import threading
from contextlib import contextmanager
from types import SimpleNamespace

from .server import CHECKOUT


@contextmanager
def start_stand_in():
    """Runs the scripted model of examples/frameworks/stand-in, which speaks the providers' formats.

    Its `script` has three methods, each of which takes a transcript: `reply`;
    `stalls`, which says whether the reply's end is held back until the client hangs up; and `hung_up`.
    """
    command = ["node", "--import", "tsx", "test/support/stand-in-for-pytest.ts"]
    with subprocess.Popen(command, cwd=CHECKOUT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        model = SimpleNamespace(url=process.stdout.readline().strip(), script=None)
        assert model.url, "The stand-in did not start. The reason is on standard error."

        def answer_all():
            for asked in map(json.loads, process.stdout):
                answer = getattr(model.script, asked["question"])(asked["transcript"])
                print(json.dumps({"id": asked["id"], "answer": answer}), file=process.stdin, flush=True)

        answering = threading.Thread(target=answer_all, daemon=True)
        answering.start()
        try:
            yield model
        finally:
            process.terminate()
            answering.join()
