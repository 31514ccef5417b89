import { Option } from "commander";

/** For `npm run dev` and for tests of the API. It is not part of the public interface. */
export const dashboardOption = new Option("--dashboard <mode>")
  .choices(["built", "development", "none"])
  .default("built")
  .hideHelp();
