import { transform } from "esbuild";
import { expect, test } from "vitest";
import { proofs } from "./proofs";
import { isOfPython, patchedSource } from "./sabotage";

test.for(proofs)("the patch that takes out $without still fits the source", async ({ patches }) => {
  for (const patch of patches) {
    const source = patchedSource(patch);
    if (!isOfPython(patch)) await expect(transform(source, { loader: "ts" })).resolves.toMatchObject({ warnings: [] });
  }
});
