import { findCaller } from "@/app/_server/caller";
import { authorise } from "@/lib/services/authorise";
import { isServiceError, ServiceError, statusOfError } from "@/lib/services/errors";
import { placeHold } from "@/lib/services/holds/place";

function seeOther(location: string): Response {
  return new Response(null, { status: 303, headers: { location } });
}

async function scopeOf(request: Request): Promise<unknown> {
  try {
    return JSON.parse(String((await request.formData()).get("scope")));
  } catch {
    throw new ServiceError("invalid_input", "scope: must be a form field that holds JSON");
  }
}

/** Pause, pressed before scripts have loaded. Unlike an action's id, this address outlives a deploy. */
export async function POST(request: Request): Promise<Response> {
  const caller = await findCaller();
  if (!caller) return seeOther("/sign-in");
  try {
    authorise(caller, "operate");
    const hold = await placeHold(caller, { scope: await scopeOf(request) });
    return seeOther(`/holds/${hold.id}`);
  } catch (error) {
    if (!isServiceError(error)) throw error;
    return new Response(`Nothing was paused. ${error.message}`, { status: statusOfError[error.code] });
  }
}
