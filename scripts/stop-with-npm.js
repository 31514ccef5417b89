/**
 * npm passes a SIGTERM to the shell that runs our script, and some shells die of it without passing it on.
 * That would leave a server running with nobody to stop it, so losing the shell counts as the signal.
 */
export function stopWithNpm() {
  if (!process.env.npm_lifecycle_event) return;
  const shell = process.ppid;
  const watch = setInterval(() => {
    if (process.ppid === shell) return;
    clearInterval(watch);
    process.kill(process.pid, "SIGTERM");
  }, 200).unref();
}
