import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { contractFiles, root } from "./contract-files";

for (const [path, source] of await contractFiles()) writeFileSync(join(root, path), source);
