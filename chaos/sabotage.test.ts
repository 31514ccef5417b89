import { transform } from "esbuild";
import { expect, test } from "vitest";
import { sabotagedSource, sabotages } from "./sabotage";

test.for(sabotages)("the patch that takes out $name still fits the server's source", async (sabotage) => {
  await expect(transform(sabotagedSource(sabotage), { loader: "ts" })).resolves.toMatchObject({ warnings: [] });
});
