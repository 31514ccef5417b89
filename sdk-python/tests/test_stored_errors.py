import asyncio
import builtins
import json
from dataclasses import dataclass
from urllib.error import HTTPError

import httpx
import openai
import pydantic
import pytest

from pausepoint import ChildFailedError, EffectRejectedError, PausepointError, maybe_performed, not_performed
from pausepoint._values import causes, decode_error, encode_error, judge

REQUEST = httpx.Request("POST", "http://me:hunter2@bank.test/pay?key=hunter2", headers={"authorization": "hunter2"})


@dataclass(frozen=True)
class Declined(ValueError):
    cents: int


class Age(pydantic.BaseModel):
    years: int = pydantic.Field(gt=0)


def raised_by(work):
    try:
        work()
    except Exception as error:
        return error


def caused(outer, inner, link="__cause__"):
    setattr(outer, link, inner)
    return outer


def answered(status):
    headers = {"set-cookie": "hunter2", "retry-after": "3"}
    return httpx.Response(status, request=REQUEST, headers=headers, json={"why": "busy"})


@pytest.mark.parametrize(
    ("error", "attribute"),
    [
        (OSError(2, "No such file", "a.txt"), "errno"),
        (KeyError(("a", 1)), "args"),
        (Exception("plain"), "args"),
        (Declined(5), "cents"),
        (raised_by(b"\xff".decode), "object"),
        (raised_by(lambda: json.loads("{")), "pos"),
        (raised_by(lambda: Age(years=0)), "title"),
        (PausepointError("gone", "It is gone", status=410), "status"),
    ],
)
def test_an_error_comes_back_as_itself(error, attribute):
    back = decode_error(encode_error(error))
    assert (type(back), str(back), back.args) == (type(error), str(error), error.args)
    assert getattr(back, attribute) == getattr(error, attribute)


def test_http_errors_keep_their_response_and_no_credential():
    for error in (
        raised_by(answered(429).raise_for_status),
        openai.RateLimitError("No", response=answered(429), body={}),
    ):
        assert "hunter2" not in encode_error(error)
        back = decode_error(encode_error(error))
        assert type(back) is type(error)
        assert (back.response.status_code, back.response.headers["retry-after"]) == (429, "3")
        assert (back.response.json(), back.request.url.path) == ({"why": "busy"}, "/pay")


def test_a_credential_that_an_error_repeats_is_not_stored():
    request = httpx.Request("POST", "http://bank.test/pay?key=hunter2", headers={"x-api-key": "sk-hunter2\n"})
    refusal = {"error": {"message": "sk-hunter2 is no key"}, "urls": [str(request.url)]}
    response = httpx.Response(401, request=request, json=refusal)
    for error in (
        caused(RuntimeError(), httpx.LocalProtocolError("Illegal header value b'sk-hunter2\\n'", request=request)),
        openai.AuthenticationError(str(refusal), response=response, body=refusal),
    ):
        assert "hunter2" not in encode_error(error)
    assert decode_error(encode_error(error)).response.json()["error"] == {"message": "*** is no key"}


def test_the_error_of_urllib_works_without_its_file():
    stored = encode_error(HTTPError(str(REQUEST.url), 404, "Not Found", {}, None))
    back = decode_error(stored)
    assert "hunter2" not in stored
    assert (type(back), back.code, back.read(), hasattr(back, "other")) == (HTTPError, 404, b"", False)


def test_causes_groups_and_the_first_traceback_are_kept():
    group = getattr(builtins, "ExceptionGroup", None) or pytest.importorskip("exceptiongroup").ExceptionGroup
    error = caused(RuntimeError("outer"), group("both", [raised_by(lambda: {}["a"]), Declined(1)]))
    back = causes(decode_error(encode_error(error)))
    assert [(type(each), str(each)) for each in back] == [(type(each), str(each)) for each in causes(error)]
    assert "in raised_by" in back[2].__notes__[0]


def test_a_missing_class_gives_way_to_its_base():
    back = decode_error(encode_error(Declined(5)).replace("Declined", "Renamed"))
    assert isinstance(back, ValueError)
    assert (type(back).__name__, back.cents) == ("Renamed", 5)


def test_errors_of_the_server_and_of_typescript():
    rejected = decode_error('{"name":"EffectRejectedError","message":"No","reason":"wrong"}')
    failed = decode_error('{"name":"ChildFailedError","message":"No","runId":"r"}')
    other = decode_error('{"name":"RangeError","message":"No","code":7}')
    assert (type(rejected), rejected.reason, type(failed), failed.run_id) == (
        EffectRejectedError,
        "wrong",
        ChildFailedError,
        "r",
    )
    assert (type(other).__name__, str(other), other.code) == ("RangeError", "No", 7)


def test_any_error_can_be_stored():
    class Broken(Exception):
        def __str__(self):
            raise RuntimeError

    error = Broken(object(), "x" * 5_000_000)
    assert isinstance(decode_error(encode_error(caused(error, error))), Broken)


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (asyncio.TimeoutError(), "timed out"),
        (caused(ValueError(), httpx.ReadTimeout("")), "timed out"),
        (caused(httpx.ConnectError(""), httpx.ReadTimeout(""), "__context__"), "timed out"),
        (BrokenPipeError(), "connection broke"),
        (httpx.RemoteProtocolError(""), "connection broke"),
        (asyncio.CancelledError(), "aborted"),
        (raised_by(answered(504).raise_for_status), "gateway"),
        (caused(ValueError(), maybe_performed(Declined(1))), "could not tell"),
    ],
)
def test_ambiguous_failures(error, cause):
    assert cause in judge(error)["maybePerformed"]


def test_plain_failures_and_what_the_server_needs_to_agree():
    unsent = caused(openai.APITimeoutError(REQUEST), caused(httpx.ConnectTimeout(""), TimeoutError()))
    refused = openai.AuthenticationError("Your session timed out", response=answered(401), body=None)
    assert [judge(error) for error in (unsent, refused, ValueError("timeout must be a number"))] == [{}, {}, {}]
    assert encode_error(unsent).count('"syscall":"connect"') == 3
    assert json.loads(encode_error(refused))["status"] == 401
    assert judge(not_performed(TimeoutError())) == {"notPerformed": True}
