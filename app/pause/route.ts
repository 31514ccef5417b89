import { findCaller } from "@/lib/actions/shared/caller";
import { checkOrder } from "@/lib/services/engine/holds/order";
import { placeHold } from "@/lib/services/engine/holds/place";
import { authorise } from "@/lib/services/shared/authorise";
import { describeUnavailability, isServiceError, ServiceError, statusOfError } from "@/lib/services/shared/errors";

function seeOther(location: string): Response {
  return new Response(null, { status: 303, headers: { location } });
}

function orderOf(form: FormData): unknown {
  const reason = form.get("reason");
  try {
    return { scope: JSON.parse(String(form.get("scope"))), reason: typeof reason === "string" ? reason : null };
  } catch {
    throw new ServiceError("invalid_input", "scope: must be a form field that holds JSON");
  }
}

/** Pause, pressed before scripts have loaded. Unlike an action's id, this address outlives a deploy. */
export async function POST(request: Request): Promise<Response> {
  try {
    const caller = await findCaller();
    if (!caller) return seeOther("/sign-in");
    const form = await request.formData().catch(() => new FormData());
    const order = checkOrder(caller, () => {
      authorise(caller, "operate");
      return orderOf(form);
    });
    const hold = await placeHold(caller, order);
    return seeOther(`/holds/${hold.id}`);
  } catch (error) {
    const outage = describeUnavailability(error);
    if (outage) return new Response(`${outage} The pause may not have been placed. Try again.`, { status: 503 });
    if (!isServiceError(error)) throw error;
    return new Response(`Nothing was paused. ${error.message}`, { status: statusOfError[error.code] });
  }
}
