import { findProgram } from "./system-programs";

const headlessShell = "chromium-headless-shell";
const fullBrowsers = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/**
 * The tests prefer the headless shell, which is faster. The benchmark prefers the full browser, which operators use.
 * `undefined` leaves Playwright to use its own download.
 */
export function findChromium(preferred: "shell" | "full" = "shell"): string | undefined {
  const names = preferred === "shell" ? [headlessShell, ...fullBrowsers] : [...fullBrowsers, headlessShell];
  return process.env.CHROMIUM_PATH || names.map(findProgram).find(Boolean);
}

export const chromiumOptions = {
  executablePath: findChromium(),
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
};
