/** Calls `stop` once, when the process is told to end or the parent that forked it has gone, and then exits. */
export function stopWhenAsked(stop: () => Promise<void>): void {
  let asked = false;
  const onAsked = () => {
    if (!asked) void stop().then(() => process.exit(0));
    asked = true;
  };
  for (const event of ["SIGTERM", "SIGINT", "disconnect"]) process.on(event, onAsked);
  if (process.send && !process.connected) onAsked();
}

/** Tells the parent, if there is one. */
export function announce(message: { type: "ready"; url?: string }): void {
  if (process.connected) process.send?.(message);
}
