import type { AnswerOf, InputOf, JsonOperationName } from "@/lib/contract/operations";
import { requestOf } from "@/lib/contract/request";
import type { routes } from "@/lib/contract/routes.generated";
import { Api as RetryingApi } from "@/sdk/src/client/api";
import type { CommandOptions } from "@/sdk/src/client/types";
import type { Transport } from "@/sdk/src/http/transport";

/** The SDK's client, which sends the requests and tries them again, has only GET and POST. */
type Callable = {
  [Name in JsonOperationName]: (typeof routes)[Name] extends `${"GET" | "POST"} ${string}` ? Name : never;
}[JsonOperationName];

/** The HTTP API, typed by the contract. */
export class Api {
  readonly #http: RetryingApi;

  constructor(transport: Transport) {
    this.#http = new RetryingApi(transport);
  }

  call<Name extends Callable>(name: Name, input: InputOf<Name>, options?: CommandOptions): Promise<AnswerOf<Name>> {
    const { path, body } = requestOf(name, input);
    return body ? this.#http.post(path, body, options) : this.#http.get(path, options);
  }
}
