export { expect } from "@playwright/test";
export { expectAccessible } from "./accessible";
export { confirm, connection, open, openHydrated, press, region, takeSecret, toasts } from "./page";
export { type Stage, startStage } from "./stage";
export { bareTest, signIn, test } from "./test";
