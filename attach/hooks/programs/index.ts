import { claudeCode } from "./claude-code";
import { codex } from "./codex";
import type { ProgramName } from "./names";
import type { Program } from "./program";

export const programs: Record<ProgramName, Program> = { "claude-code": claudeCode, codex };
