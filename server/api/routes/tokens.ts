import { z } from "zod";
import { createToken, createTokenInput } from "@/lib/services/tokens/create";
import { listTokens, listTokensInput } from "@/lib/services/tokens/list";
import { revokeToken, revokeTokenInput } from "@/lib/services/tokens/revoke";
import { tokenView } from "@/lib/services/tokens/view";
import { jsonAnswer, jsonBody, refusals } from "@/server/api/openapi";
import { createRouter } from "@/server/api/router";

export const tokenRoutes = createRouter();

tokenRoutes.openapi(
  {
    method: "post",
    path: "/tokens",
    summary: "Create a token",
    request: { body: jsonBody(createTokenInput) },
    responses: { 201: jsonAnswer(tokenView.extend({ token: z.string() }), "The token, shown this once"), ...refusals },
  },
  async (c) => c.json(await createToken(c.var.caller, c.req.valid("json")), 201),
);

tokenRoutes.openapi(
  {
    method: "get",
    path: "/tokens",
    summary: "List tokens, newest first",
    request: { query: listTokensInput },
    responses: {
      200: jsonAnswer(z.object({ items: z.array(tokenView), nextCursor: z.string().nullable() }), "A page of tokens"),
      ...refusals,
    },
  },
  async (c) => c.json(await listTokens(c.var.caller, c.req.valid("query")), 200),
);

tokenRoutes.openapi(
  {
    method: "post",
    path: "/tokens/{id}/revoke",
    summary: "Revoke a token",
    request: { params: revokeTokenInput },
    responses: { 200: jsonAnswer(tokenView, "The revoked token"), ...refusals },
  },
  async (c) => c.json(await revokeToken(c.var.caller, c.req.valid("param")), 200),
);
