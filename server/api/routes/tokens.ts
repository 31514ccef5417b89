import { z } from "zod";
import { createToken, createTokenInput } from "@/lib/services/tokens/create";
import { listTokens, listTokensInput } from "@/lib/services/tokens/list";
import { revokeToken, revokeTokenInput } from "@/lib/services/tokens/revoke";
import { tokenView } from "@/lib/services/tokens/view";
import { pageOf } from "@/server/api/answers/common";
import { route } from "@/server/api/route";
import { createRouter } from "@/server/api/router";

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
