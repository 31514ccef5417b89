"""Python's values and errors in the stored encoding, which docs/encoding.md describes."""

from pausepoint._values.ambiguity import causes, judge, message_of
from pausepoint._values.annotations import hint_of
from pausepoint._values.arguments import details_of, fingerprint
from pausepoint._values.conversion import convert
from pausepoint._values.decoding import decode, from_json
from pausepoint._values.encoding import encode, to_json
from pausepoint._values.failures import decode_error, encode_error
from pausepoint._values.http_parts import credentials_of, masked
from pausepoint._values.revalidation import revalidate
from pausepoint._values.tracebacks import traceback_of

__all__ = [
    "causes",
    "convert",
    "credentials_of",
    "decode",
    "decode_error",
    "details_of",
    "encode",
    "encode_error",
    "fingerprint",
    "from_json",
    "hint_of",
    "judge",
    "masked",
    "message_of",
    "revalidate",
    "to_json",
    "traceback_of",
]
