/** Resolves to null on success, or else to the message to show. `refusal` replaces better-auth's own messages. */
async function post(path: string, body: object, refusal: string): Promise<string | null> {
  const response = await fetch(`/api/auth${path}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => undefined);
  if (response?.ok) return null;
  const answer = await response?.json().catch(() => undefined);
  return (
    answer?.error?.message ?? (response && response.status < 500 ? refusal : "The server did not answer. Try again.")
  );
}

export function signIn(email: string, password: string): Promise<string | null> {
  return post("/sign-in/email", { email, password }, "That email address or password is wrong.");
}

export function changePassword(currentPassword: string, newPassword: string): Promise<string | null> {
  return post("/change-password", { currentPassword, newPassword }, "That is not your current password.");
}

export function signOut(): Promise<string | null> {
  return post("/sign-out", {}, "You could not be signed out. Try again.");
}
