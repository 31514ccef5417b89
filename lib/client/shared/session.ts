import { withParams } from "@/lib/contract/request";
import type { FieldProblem } from "@/lib/contract/shared/answers";
import { ApiError } from "./api";

/** `refusal` replaces better-auth's own messages. With a `path`, it is shown beside that field. */
async function post(route: string, body: object, refusal: Partial<FieldProblem> = {}): Promise<void> {
  const response = await fetch(`/api/auth${route}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => undefined);
  if (response?.ok) return;
  const ours = (await response?.json().catch(() => undefined))?.error;
  if (typeof ours?.message === "string") throw new ApiError("refused", ours.message, ours.fields);
  const { path, message } = refusal;
  if (!response || response.status >= 500 || !message)
    throw new ApiError("refused", "The server did not answer. Try again.");
  throw new ApiError("refused", message, path ? [{ path, message }] : []);
}

export function signIn(email: string, password: string): Promise<void> {
  return post("/sign-in/email", { email, password }, { message: "That email address or password is wrong." });
}

/** Sets a password by a one-time link, and signs in. */
export function redeemLink(
  kind: "setup" | "join" | "reset-password",
  fields: { token: string; password: string; name?: string; email?: string },
): Promise<void> {
  return post(`/links/${kind}`, fields);
}

export function changePassword(currentPassword: string, newPassword: string): Promise<void> {
  const refusal = { path: "currentPassword", message: "That is not your current password." };
  return post("/change-password", { currentPassword, newPassword }, refusal);
}

let isSigningOut = false;

export async function signOutAndLeave(): Promise<void> {
  isSigningOut = true;
  try {
    await post("/sign-out", {});
  } catch (error) {
    isSigningOut = false;
    throw error;
  }
  location.assign("/sign-in");
}

/** Every request of a page is refused at about the same time, and each new navigation would abort the one before. */
const ASK_AGAIN_AFTER_MS = 5000;
let askedAt = Number.NEGATIVE_INFINITY;

/**
 * For a session that has ended by itself: signing in again leads back to this page. A sign-out has the page's requests
 * refused too, and whoever signs in after that may be someone else.
 */
export function askToSignInAgain(): void {
  if (isSigningOut || performance.now() - askedAt < ASK_AGAIN_AFTER_MS) return;
  askedAt = performance.now();
  location.assign(withParams("/sign-in", { next: location.pathname + location.search }));
}
