/** It is Node.js's `spawn`, and can also start a Windows script such as npx.cmd. */
declare module "cross-spawn" {
  export { spawn } from "node:child_process";
}
