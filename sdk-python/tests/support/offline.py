import os
import re
import sys

_THIS_MACHINE = (None, "", "127.0.0.1", "localhost", "::1")


def stay_offline():
    """No test may reach a provider, a tracing service or a real Pausepoint, whatever the developer's shell has set."""
    for name in list(os.environ):
        if re.match(
            r"(OPENAI|ANTHROPIC|LANGSMITH|LANGCHAIN|OTEL)_|PAUSEPOINT_(?!TEST_)|(HTTPS?|ALL)_PROXY$", name.upper()
        ):
            del os.environ[name]
    os.environ.update(
        LANGSMITH_TRACING="false",
        OPENAI_AGENTS_DISABLE_TRACING="1",
        OTEL_SDK_DISABLED="true",
        HF_HUB_OFFLINE="1",
    )
    sys.addaudithook(_refuse_other_hosts)


def _refuse_other_hosts(event, args):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if (host.decode() if isinstance(host, bytes) else host) not in _THIS_MACHINE:
        raise PermissionError(f"A test tried to reach {host}")
