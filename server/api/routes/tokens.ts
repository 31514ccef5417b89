import { z } from "zod";
import { createToken, createTokenInput } from "@/lib/services/access/tokens/create";
import { listTokens, listTokensInput, tokenView } from "@/lib/services/access/tokens/read";
import { revokeToken, revokeTokenInput } from "@/lib/services/access/tokens/revoke";
import { pageOf } from "@/server/api/answers/common";
import { route } from "@/server/api/shared/route";
import { createRouter } from "@/server/api/shared/router";

export const tokenRoutes = createRouter();

route(
  tokenRoutes,
  {
    method: "post",
    path: "/tokens",
    summary: "Create a token, shown this once",
    input: createTokenInput,
    status: 201,
    answer: tokenView.extend({ token: z.string() }),
  },
  createToken,
);
route(
  tokenRoutes,
  {
    method: "get",
    path: "/tokens",
    summary: "List tokens, newest first",
    input: listTokensInput,
    answer: pageOf(tokenView),
  },
  listTokens,
);
route(
  tokenRoutes,
  {
    method: "post",
    path: "/tokens/{id}/revoke",
    summary: "Revoke a token",
    input: revokeTokenInput,
    answer: tokenView,
  },
  revokeToken,
);
