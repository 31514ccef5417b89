import { formatDuration } from "@/lib/domain/shared/format";
import { ask, type Reply, type Site, saysOk } from "./ask";
import { type Finding, failed, ok, warning } from "./finding";

function adviceIfUnanswered(why: string): string {
  if (/^(ENOTFOUND|EAI_AGAIN)$/.test(why)) return "The name was not found. Check the address, and its DNS record.";
  if (/CERT|^UNABLE_TO_/.test(why)) {
    return "Give the proxy a valid certificate for this name. For a private authority, set NODE_EXTRA_CA_CERTS here and on the workers.";
  }
  if (why.startsWith("ERR_SSL_")) return "This port does not speak TLS. Use http://, or the proxy's address.";
  return "Check the address, and that the server is running. It takes connections from other machines only with HOST=0.0.0.0.";
}

/** Whether a Pausepoint server answers at an address, from the reply of its `/healthz`. */
export function judgeServer(url: string, reply: Reply): Finding {
  const { status, why, headers } = reply;
  if (saysOk(reply)) return ok(`${url} answers.`);
  if (status === undefined) return failed(`Cannot reach ${url} (${why}).`, adviceIfUnanswered(why));
  if (headers.has("location")) {
    return failed(
      `${url} redirects to ${headers.get("location")}.`,
      "Workers follow no redirect. Use the final address, and let no sign-in page of the proxy stand before it.",
    );
  }
  if (status >= 502 && status <= 504) {
    return failed(
      `A proxy at ${url} answers ${why}.`,
      "It has no replica that is ready. Check its upstream addresses, then run this against a replica itself.",
    );
  }
  return failed(
    `${url} answers, but not as Pausepoint does (${why}).`,
    "Check the address, which must have no path, and that the proxy passes every path on.",
  );
}

const ROUND_TRIPS = 5;
/** A quarter of the second that a pause's signal has by default. */
const SLOW_ROUND_TRIP_MS = 250;

export async function checkRoundTrip(site: Site): Promise<Finding> {
  const times: number[] = [];
  while (times.length < ROUND_TRIPS) {
    const reply = await ask(site, "/healthz");
    if (!saysOk(reply)) {
      return failed(
        `Only some requests are answered (${reply.why}).`,
        "Look for a replica that is down behind the proxy.",
      );
    }
    times.push(reply.elapsedMs);
  }
  const medianMs = times.toSorted((a, b) => a - b)[Math.floor(ROUND_TRIPS / 2)] ?? 0;
  const message = `A request takes ${formatDuration(medianMs)} from here.`;
  return medianMs > SLOW_ROUND_TRIP_MS
    ? warning(
        message,
        "Every effect and every pause waits this long. Run the workers and attached agents nearer to the server.",
      )
    : ok(message);
}
