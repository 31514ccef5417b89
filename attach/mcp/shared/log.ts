/** Standard output may be the protocol, so everything for a person goes to standard error. */
export function log(text: string): void {
  console.error(`pausepoint mcp: ${text}`);
}
