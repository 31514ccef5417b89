const refusals: Record<number, string> = {
  400: "That email address or password is wrong.",
  401: "That email address or password is wrong.",
  429: "Too many attempts. Wait a minute, then try again.",
};

/** Gives the reason if it failed. */
async function post(path: string, body: object): Promise<string | null> {
  const response = await fetch(`/api/auth${path}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => undefined);
  if (response?.ok) return null;
  const answer = await response?.json().catch(() => undefined);
  return refusals[response?.status ?? 0] ?? answer?.error?.message ?? "The server did not answer. Try again.";
}

export function signIn(email: string, password: string): Promise<string | null> {
  return post("/sign-in/email", { email, password });
}

export function signOut(): Promise<string | null> {
  return post("/sign-out", {});
}
