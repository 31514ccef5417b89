/** What a request asks. Headers are left out, because clients put retry counts, ids and trace context in them. */
export interface AskedRequest {
  method: string;
  /** Without credentials. */
  url: string;
  /** Empty if there is none, and in base64 if it is not UTF-8. A multipart body is given without its boundary. */
  body: string;
}

export interface PausableFetchOptions {
  /** Sends the requests. Default: the global `fetch`, as it is when this one is made. */
  fetch?: typeof fetch;
  /** Picks what tells one request from another, where a request also holds a time, a random id or a credential. */
  identity?(request: AskedRequest): unknown;
}
