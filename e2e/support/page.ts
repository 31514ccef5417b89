import { expect, type Page } from "@playwright/test";

export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

/** Presses the last button of that name. While a dialog is open, that is the dialog's button. */
export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).last().click();

/**
 * Presses a dialog's button, and waits for the dialog to close. Until then nothing behind it can be found by its role,
 * so a check that something has gone would pass too early.
 */
export async function confirm(page: Page, name: string) {
  await press(page, name);
  await expect(page.getByRole("dialog")).toBeHidden();
}

export const connection = (page: Page) => page.getByRole("status", { name: "Connection" });

/** The visible toasts. For a second, a toast's text is also elsewhere on the page, for screen readers. */
export const toasts = (page: Page) => page.getByRole("region", { name: "Notifications" });

/** Resolves once the page's scripts run and its stream is open. */
export async function open(page: Page, path: string) {
  await page.goto(path);
  await expect(connection(page)).toHaveText("Live");
}

/** Reads the secret that is being shown once, and dismisses it. */
export async function takeSecret(page: Page) {
  const dialog = page.getByRole("alertdialog");
  const secret = await dialog.locator("pre").textContent();
  await dialog.getByLabel("I have copied it").check();
  await press(page, "Done");
  return secret;
}

/** Resolves once the page's scripts run. On a busy machine, a costly page such as a review may stay short of "Live". */
export async function openHydrated(page: Page, path: string) {
  await page.goto(path);
  await expect(connection(page)).not.toHaveText("Connecting");
}
