export class Row {
  id = 7;
  at = new Date(0);
}

/** What JSON changes, drops or throws on. */
export const awkward = () => ({
  date: new Date(0),
  map: new Map([[1, new Set([new Date(1)])]]),
  big: 2n ** 70n,
  missing: undefined,
  numbers: [Number.NaN, -0, Number.POSITIVE_INFINITY],
  bytes: new Uint8Array([0, 255]),
  buffer: Buffer.from("ab"),
  text: "NUL \0\0a\0, and half an emoji \ud83d",
});

/** JSON from anywhere that looks like what an adapter or a framework stores. */
export const lookAlike = () => ({
  ...{ $command: { goto: "nowhere" }, $parentCommand: {}, $question: "Well?", $interrupted: {}, $dumped: 1 },
  ...{ $context: { set: { paid: 1 }, removed: [] }, $nested: { usage: [] }, $returned: 2, $pausepoint: "Date" },
  inner: [
    { $class: "URL", value: "no" },
    { lc: 2, type: "undefined" },
  ],
});

/** What a tool may return, by the item that it is asked for. */
export const results = {
  row: () => new Row(),
  mixed: () => ({ row: new Row(), bytes: Buffer.from("ab"), url: new URL("http://127.0.0.1/"), method() {} }),
  big: () => ({ row: new Row(), big: 1n }),
  dated: () => ({ ...awkward(), big: undefined }),
  text: () => awkward().text,
  nothing: () => undefined,
  null: () => null,
  lookAlike,
};

export const image = (letter: string, mebibytes: number) =>
  `data:image/png;base64,${letter.repeat(mebibytes * 2 ** 20)}`;

export const mcpCall = {
  type: "mcp_call",
  id: "mcp_1",
  server_label: "shop",
  name: "pay",
  arguments: "{}",
  output: "ok",
};
export const webSearch = {
  type: "web_search_call",
  id: "ws_1",
  status: "completed",
  action: { type: "search", query: "q" },
};
