/** What the commands must know before they load anything else. */
export const programTitles = { "claude-code": "Claude Code", codex: "Codex" } as const;
export type ProgramName = keyof typeof programTitles;

export const waitSeconds = {
  /** Both programs end a hook after 600 s, unless its settings say otherwise. */
  byDefault: 570,
  installed: 43_200,
  most: 86_000,
} as const;
