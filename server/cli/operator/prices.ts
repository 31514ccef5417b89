import { Command, InvalidArgumentError } from "commander";
import { formatPrice } from "@/lib/domain/engine/usage/words";
import { type CommonOptions, commandIn, operate, type Result, type Session, subcommandsOf } from "./command";
import { table, toned } from "./terminal";

const modelArgument = "the model's name, exactly as its calls report it";

const subcommand = subcommandsOf("prices");

function dollars(text: string): number {
  if (!/^(\d+(\.\d+)?|\.\d+)$/.test(text) || Number(text) > 1_000_000)
    throw new InvalidArgumentError("Write the dollars as a number from 0 to 1000000, such as 3 or 0.25.");
  return Number(text);
}

async function list({ api }: Session): Promise<Result> {
  const [{ items }, { unpricedModels }] = await Promise.all([api.call("listPrices", {}), api.call("getUsage", {})]);
  const missing = toned("warn", "no price");
  const rows = [
    ...unpricedModels.map((model) => [model, missing, missing]),
    ...items.map((price) => [
      price.model,
      formatPrice(price.inputUsdPerMillion),
      formatPrice(price.outputUsdPerMillion),
    ]),
  ];
  const howToSet = `To set one: ${commandIn(api, "prices set MODEL --input 3 --output 15")}`;
  return {
    json: { items, unpricedModels },
    lines:
      rows.length > 0
        ? [...table(["MODEL", "INPUT", "OUTPUT"], rows), toned("faint", `Prices are for a million tokens. ${howToSet}`)]
        : [`There are no prices. ${howToSet}`],
  };
}

type SetOptions = CommonOptions & { input: number; output: number };

async function set({ api }: Session, model: string, { input, output }: SetOptions): Promise<Result> {
  const price = await api.call("setPrice", { model, inputUsdPerMillion: input, outputUsdPerMillion: output });
  const both = `${formatPrice(input)} for a million input tokens, and ${formatPrice(output)} for a million output tokens`;
  return { json: price, lines: [`From now on "${price.model}" costs ${both}.`] };
}

async function remove({ api }: Session, model: string): Promise<Result> {
  const removed = await api.call("removePrice", { model });
  return { json: removed, lines: [`Removed the price of "${removed.model}". Costs that are on record stay.`] };
}

export const pricesCommand = new Command("prices")
  .helpGroup("Commands for a running server:")
  .description("list, set and remove the models' prices")
  .addCommand(
    subcommand("list", [""])
      .description("list the prices, and the models that have been used without one")
      .action((options: CommonOptions) => operate(options, list)),
    { isDefault: true },
  )
  .addCommand(
    subcommand("set", ["large-2 --input 3 --output 15"])
      .description("set a model's price, for its calls from now on")
      .argument("<model>", modelArgument)
      .requiredOption("--input <dollars>", "the price of a million input tokens", dollars)
      .requiredOption("--output <dollars>", "the price of a million output tokens", dollars)
      .action((model: string, options: SetOptions) => operate(options, (session) => set(session, model, options))),
  )
  .addCommand(
    subcommand("remove", ["large-2"])
      .description("remove a model's price")
      .argument("<model>", modelArgument)
      .action((model: string, options: CommonOptions) => operate(options, (session) => remove(session, model))),
  );
