import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { expect, type Page, test } from "@playwright/test";

const looks = [
  { colorScheme: "dark", width: 375 },
  { colorScheme: "light", width: 1280 },
] as const;

let shots = 0;

/**
 * Checks that axe finds no violation and that the page does not scroll sideways, first in the dark theme at a phone's
 * width, then in the light theme at a desktop's. With SCREENSHOTS set to a folder, it saves a picture of each there.
 */
export async function expectAccessible(page: Page) {
  for (const { colorScheme, width } of looks) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width, height: 800 });
    if (process.env.SCREENSHOTS) {
      const name = `${test.info().title.slice(0, 24).replace(/\W/g, "-")}-${shots++}-${colorScheme}.png`;
      await page.screenshot({ path: join(process.env.SCREENSHOTS, name), fullPage: true });
    }
    // The legacy mode spares a second tab, which is needed only for frames.
    const { violations } = await new AxeBuilder({ page })
      .setLegacyMode()
      .options({ resultTypes: ["violations"] })
      .analyze();
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join("\n")}`)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
  }
}
