import type { z } from "zod";

export type Method = "GET" | "POST" | "PATCH" | "DELETE";

/** One thing that the HTTP API can be asked to do. */
export interface Operation {
  /**
   * The path is under /api/v1, and its `{parameters}` are fields of `input`. The other fields come from the query of a
   * GET, and from the body of any other request.
   */
  route: `${Method} /${string}`;
  summary: string;
  /** The schema that the service parses with. */
  input: z.ZodObject;
  /** The shape of the answer, or of each event of a stream. It only describes: no answer is parsed at run time. */
  answer: z.ZodType;
  /** Without it, success is a 200. */
  status?: 201;
  /** Without it, the answer is JSON. */
  contentType?: "text/event-stream" | "text/csv" | "text/markdown" | "application/gzip";
  /** It serves the dashboard, and may change or go. Every other operation is promised for good. */
  internal?: true;
}

/** By `operationId`, which is also the name of its service, unless two operations share one. */
export type Operations = Record<string, Operation>;
