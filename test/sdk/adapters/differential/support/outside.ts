import "@/test/support/offline";
import { type Script, scriptedModel, withoutSerials } from "./model";
import { Timing } from "./timing";

export interface OutsideOptions {
  model?: Script;
  /** What a person says to a question. The default is "yes". */
  answer?(question: string): unknown;
}

export type Outside = ReturnType<typeof createOutside>;

/** All that one trial's agent can reach: a model, other systems and a person. Everything is counted here. */
export function createOutside({ model = [], answer = () => "yes" }: OutsideOptions) {
  const respond = scriptedModel(model, (what) => effects.push(what));
  const timing = new Timing();
  const requests: string[] = [];
  const effects: string[] = [];
  const questions: string[] = [];

  async function fetch(target, init) {
    const request = new Request(target, init);
    request.signal.throwIfAborted();
    const body = await request.text();
    requests.push(withoutSerials(body));
    // The provider does its work whether or not the client stays for the answer.
    const response = respond(JSON.parse(body));
    await timing.turn();
    request.signal.throwIfAborted();
    return response;
  }

  return {
    timing,
    requests,
    effects,
    questions,
    /** The options of a provider's client. */
    client: { apiKey: "none", baseURL: "http://127.0.0.1/v1", fetch },
    /** Changes another system. */
    async effect(what: string) {
      effects.push(what);
      await timing.turn();
      return `${what} done`;
    },
    /** Takes a while, and changes nothing. */
    read: () => timing.turn(),
    /** Asks the person. Under Pausepoint the harness does that, with the run's progress as the question. */
    ask(question: string) {
      questions.push(question);
      return answer(question);
    },
  };
}
