import { type Browser, chromium, type Page } from "@playwright/test";
import { chromiumOptions, findChromium } from "@/test/support/chromium";
import type { TestServer } from "@/test/support/server";
import { cookieOf, postSignIn } from "@/test/support/sign-in";

/** A blank, signed-in tab with an empty cache. */
export type NewTab = () => Promise<Page>;

export async function withBrowser<Result>(
  { url }: TestServer,
  use: (newTab: NewTab) => Promise<Result>,
): Promise<Result> {
  const cookies = cookieOf(await postSignIn(url))
    .split("; ")
    .map((pair) => pair.split(/=(.*)/))
    .map(([name = "", value = ""]) => ({ name, value, url }));
  const browser: Browser = await chromium.launch({ ...chromiumOptions, executablePath: findChromium("full") });
  try {
    return await use(async () => {
      const page = await browser.newPage({ baseURL: url, viewport: { width: 1280, height: 800 } });
      page.setDefaultTimeout(120_000);
      await page.context().addCookies(cookies);
      return page;
    });
  } finally {
    await browser.close();
  }
}

/** When a frame had been drawn in which an element of `selector` matched `text`, on the page's `performance.now()`. */
export function drawnAt(page: Page, selector: string, text = ""): Promise<number> {
  return page.evaluate(
    async ([selector, text]) => {
      do await new Promise(requestAnimationFrame);
      while (![...document.querySelectorAll(selector)].some(({ textContent }) => textContent?.match(text)));
      // A frame's callbacks run before it is drawn, and the next task after.
      await new Promise((resolve) => setTimeout(resolve));
      return performance.now();
    },
    [selector, text] as const,
  );
}

/** Counts what the tab receives from now on, as sent: compressed, and with its headers. */
export async function countBytes(page: Page): Promise<{ all: number; stream: number }> {
  const bytes = { all: 0, stream: 0 };
  const streams = new Set<string>();
  const session = await page.context().newCDPSession(page);
  session.on("Network.requestWillBeSent", ({ requestId, type }) => type === "EventSource" && streams.add(requestId));
  session.on("Network.loadingFinished", ({ requestId, encodedDataLength }) => {
    if (!streams.has(requestId)) bytes.all += encodedDataLength;
  });
  session.on("Network.dataReceived", ({ requestId, dataLength }) => {
    if (!streams.has(requestId)) return;
    bytes.all += dataLength;
    bytes.stream += dataLength;
  });
  await session.send("Network.enable");
  return bytes;
}
