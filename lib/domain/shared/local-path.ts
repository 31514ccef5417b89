/** Where to go after signing in. A path that a browser would read as another site is replaced by the home page. */
export function localPath(next: string | null): string {
  const base = "http://pausepoint.invalid";
  if (!next?.startsWith("/") || !URL.canParse(next, base)) return "/";
  const { origin, pathname, search } = new URL(next, base);
  return origin === base && !pathname.startsWith("//") ? pathname + search : "/";
}
