import { afterAll, describe, test } from "vitest";
import { scenarios } from "@/conformance/scenarios";
import { createSuite } from "@/conformance/suite";
import { isQuick, python } from "./workers.test-support";

const suite = createSuite();
afterAll(suite.close);

describe.skipIf(!python).concurrent("the Python SDK conforms", () => {
  test.for(scenarios.filter(isQuick))("$name", async (scenario, { expect }) => {
    expect(await suite.play(scenario, { worker: python })).toBeUndefined();
  });
});
