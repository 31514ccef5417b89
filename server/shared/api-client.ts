import type { AnswerOf, InputOf, JsonOperationName } from "@/lib/contract/operations";
import { requestOf } from "@/lib/contract/request";
import { Api as RetryingApi } from "@/sdk/src/client/api";
import { readEncodedStream } from "@/sdk/src/client/stream";
import type { CommandOptions } from "@/sdk/src/client/types";
import type { Transport } from "@/sdk/src/http/transport";
import type { StreamItem, TraceContext } from "@/sdk/src/protocol";

/** The HTTP API, typed by the contract. */
export class Api {
  /** The project that its requests name, if any. */
  readonly project: string | undefined;
  readonly #transport: Transport;
  readonly #http: RetryingApi;

  constructor(transport: Transport, project?: string) {
    this.project = project;
    this.#transport = transport;
    this.#http = new RetryingApi({ json: (request) => transport.json({ ...request, project }) });
  }

  /** The same server and token in another project, or with none named. */
  in(project: string | undefined): Api {
    return new Api(this.#transport, project);
  }

  /** A run's stream, with its values in the JSON form of the stored encoding. */
  stream(runId: string): AsyncIterable<StreamItem> {
    const [transport, project] = [this.#transport, this.project];
    return readEncodedStream(
      { open: (request) => transport.open({ ...request, project }), badAnswer: () => transport.badAnswer() },
      runId,
    );
  }

  call<Name extends JsonOperationName>(
    name: Name,
    input: InputOf<Name>,
    options?: CommandOptions,
    trace?: TraceContext,
  ): Promise<AnswerOf<Name>> {
    const { method, path, body } = requestOf(name, input);
    return method === "GET" ? this.#http.get(path, options) : this.#http.command(method, path, body, options, trace);
  }
}
