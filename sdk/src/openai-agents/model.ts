import { type Model, type ModelRequest, type ModelResponse, Runner, Usage } from "@openai/agents";
import { eitherSignal, type Turn } from "../adapter/turn.ts";
import { isInsideOperation } from "../execution/scope.ts";

interface Names {
  name?: string | undefined;
  label?: string | undefined;
}

interface Guardrail {
  name: string;
  execute(args: never): Promise<unknown>;
}

/** `name` is what the model was looked up by. One that is given as an object has none, and is shown under `label`. */
export function journalledModel(model: Model, turn: Turn, { name, label = name }: Names = {}): Model {
  const options = {
    label: label || "model",
    // A `Model` has no public name. The Responses model keeps it in a field, and others give it only with a reply.
    model: name || textOf(Reflect.get(model, "_model")),
    usage: ({ usage }: ModelResponse) => usage,
  };
  return {
    supportsPromptModelSelection: model.supportsPromptModelSelection,
    getRetryAdvice: model.getRetryAdvice?.bind(model),
    // The adapter never streams, so only an agent inside a tool comes here.
    getStreamedResponse: (request) => model.getStreamedResponse(request),
    async getResponse(request) {
      if (isInsideOperation()) return model.getResponse(request);
      const ask = async (signal: AbortSignal) => {
        // `providerData` is the raw response, which repeats the output, the instructions and every tool's schema.
        const { providerData, ...reply } = await model.getResponse({
          ...request,
          signal: eitherSignal(signal, request.signal),
        });
        options.model ||= textOf(providerData?.model);
        return reply;
      };
      const reply = await turn.model(ask, options, request.tools.flatMap(mcpServerOf));
      return { ...reply, usage: new Usage(reply.usage) };
    },
  };
}

const textOf = (value: unknown): string => (typeof value === "string" ? value : "");

function mcpServerOf(tool: ModelRequest["tools"][number]): string[] {
  return tool.type === "hosted_tool" && tool.providerData?.type === "mcp" ? [tool.providerData.server_label] : [];
}

/** A guardrail often asks a model, so each is a call. */
export function journalledGuardrails<Kind extends Guardrail>(guardrails: Kind[] | undefined, turn: Turn): Kind[] {
  return (guardrails ?? []).map((guardrail) => ({
    ...guardrail,
    execute: (args: never) =>
      isInsideOperation()
        ? guardrail.execute(args)
        : turn.call(`guardrail ${guardrail.name}`, () => guardrail.execute(args), { label: guardrail.name }),
  }));
}

/** The author's runner for one turn. Listeners on the original still hear everything. */
export function journalledRunner(runner: Runner, turn: Turn): Runner {
  const { model, modelProvider, inputGuardrails, outputGuardrails } = runner.config;
  const journalled = new Runner({
    ...runner.config,
    model: typeof model === "object" ? journalledModel(model, turn) : model,
    modelProvider: { getModel: async (name) => journalledModel(await modelProvider.getModel(name), turn, { name }) },
    inputGuardrails: journalledGuardrails(inputGuardrails, turn),
    outputGuardrails: journalledGuardrails(outputGuardrails, turn),
  });
  journalled.emit = runner.emit.bind(runner);
  return journalled;
}
