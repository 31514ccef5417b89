import { transform } from "esbuild";
import { expect, test } from "vitest";
import { proofs } from "./proofs";
import { patchedSource } from "./sabotage";

test.for(proofs)("the patch that takes out $without still fits the source", async ({ patches }) => {
  for (const patch of patches)
    await expect(transform(patchedSource(patch), { loader: "ts" })).resolves.toMatchObject({ warnings: [] });
});
