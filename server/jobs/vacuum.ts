import { vacuumEmbedded } from "@/db/vacuum";
import type { Job } from "./runner";

export const vacuumJob: Job = {
  name: "vacuum",
  everyMs: 60_000,
  async run({ db }) {
    if (db.kind === "embedded" && db.readDisk()?.state !== "full") await vacuumEmbedded(db);
  },
};
