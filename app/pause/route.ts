import { answerPlainForm } from "@/app/_server/plain-form";
import { checkOrder } from "@/lib/services/engine/holds/order";
import { placeHold } from "@/lib/services/engine/holds/place";
import { authorise } from "@/lib/services/shared/authorise";
import { ServiceError } from "@/lib/services/shared/errors";

const words = { refused: "Nothing was paused.", unsure: "The pause may not have been placed." };

function orderOf(form: FormData): unknown {
  const reason = form.get("reason");
  try {
    return { scope: JSON.parse(String(form.get("scope"))), reason: typeof reason === "string" ? reason : null };
  } catch {
    throw new ServiceError("invalid_input", "scope: must be a form field that holds JSON");
  }
}

export function POST(request: Request): Promise<Response> {
  return answerPlainForm(request, words, async (caller, form) => {
    const order = checkOrder(caller, () => {
      authorise(caller, "operate");
      return orderOf(form);
    });
    const hold = await placeHold(caller, order);
    return `/holds/${hold.id}`;
  });
}
