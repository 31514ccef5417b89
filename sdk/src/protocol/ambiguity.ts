/**
 * Separates errors that leave an effect in doubt from plain refusals. Libraries say "timed out" in many ways, so
 * each sign is looked for in an error's code, its name, its HTTP status and, last, its message.
 */

interface Sign {
  /** What the operator is told. */
  cause: string;
  codes: (string | number)[];
  name?: RegExp;
  statuses?: number[];
  message: RegExp;
}

const SIGNS: Sign[] = [
  {
    cause: "A gateway answered 502 or 504 for the other system",
    codes: [502, 504],
    statuses: [502, 504],
    message:
      /bad gateway|gateway time-?out|^50[24]\b|\b(http|status|code|error|failed|answered|responded|returned|with)\W{1,3}50[24]\b/i,
  },
  {
    cause: "It timed out",
    // The last two are MCP's, in version 2 and version 1 of its client.
    codes: ["ETIMEDOUT", "ESOCKETTIMEDOUT", "ECONNABORTED", "REQUEST_TIMEOUT", -32001],
    name: /time(d?)out/i,
    message:
      /\btimed[ -]?out\b|\btime-?out( of \S+)? (exceeded|expired|reached|after)\b|^(\w+ ){0,2}time-?out\W*$|deadline[ _]exceeded|\bETIMEDOUT\b/i,
  },
  {
    cause: "Its connection broke",
    codes: ["ECONNRESET", "EPIPE", "UND_ERR_SOCKET", "ERR_STREAM_PREMATURE_CLOSE", "CONNECTION_CLOSED"],
    // The OpenAI Agents SDK gives an MCPTransportError, with no cause, when the server's address holds a secret.
    name: /^(ConnectionReset|BrokenPipe|RemoteDisconnected|StripeConnectionError|MCPTransportError)/,
    message: /socket hang up|\bconnection (was )?(closed|reset|lost|terminated)|\bECONNRESET\b/i,
  },
  {
    cause: "It was aborted",
    codes: ["ABORT_ERR", "ERR_CANCELED"],
    name: /Abort(ed)?Error$/,
    message: /\b(operation|request) (was )?aborted\b/i,
  },
];

const MOST_ERRORS_SEARCHED = 10_000;
const MESSAGE_LENGTH_SEARCHED = 500;

/** The error, and all that it wraps, outermost first. `$cause` and `$errors` are their names in a stored error. */
export function withCauses(thrown: unknown): Set<unknown> {
  const found = new Set([thrown]);
  for (const error of found) {
    if (found.size > MOST_ERRORS_SEARCHED) break;
    const { cause, $cause, errors, $errors } = Object(error);
    for (const inner of [cause, $cause, errors, $errors].flat()) if (inner !== undefined) found.add(inner);
  }
  return found;
}

/** Why this error is no proof that the effect did not happen, or `undefined` if it is a plain refusal. */
export function ambiguityOf(thrown: unknown): string | undefined {
  const errors = [...withCauses(thrown)].map(factsOf);
  const isRefusal = errors.some(({ neverConnected, status }) => neverConnected || (status >= 400 && status < 500));
  const certain = SIGNS.find((sign) => errors.some((error) => !error.neverConnected && shows(error, sign)));
  // A message is the weakest sign: a refusal may well say "your session timed out".
  const worded = isRefusal ? undefined : SIGNS.find((sign) => errors.some(({ message }) => sign.message.test(message)));
  return (certain ?? worded)?.cause;
}

interface Facts {
  code: unknown;
  names: string[];
  status: number;
  message: string;
  /** The request was never sent. */
  neverConnected: boolean;
}

function factsOf(error: unknown): Facts {
  const { code, name, type, message, syscall, status, statusCode, response, $metadata } = Object(error);
  const text = typeof error === "string" ? error : message;
  const answered = status ?? statusCode ?? response?.status ?? response?.statusCode ?? $metadata?.httpStatusCode;
  return {
    code,
    names: [name, type, Object(error).constructor?.name].filter((each) => typeof each === "string"),
    status: typeof answered === "number" || typeof answered === "string" ? Number(answered) : Number.NaN,
    message: typeof text === "string" ? text.slice(0, MESSAGE_LENGTH_SEARCHED) : "",
    neverConnected: syscall === "connect" || syscall === "getaddrinfo" || code === "UND_ERR_CONNECT_TIMEOUT",
  };
}

function shows({ code, names, status }: Facts, sign: Sign): boolean {
  return (
    sign.codes.some((each) => each === code) ||
    names.some((name) => sign.name?.test(name)) ||
    sign.statuses?.includes(status) === true
  );
}
