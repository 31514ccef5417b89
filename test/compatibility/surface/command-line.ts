import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import { functionOf, objectOf, type Shape } from "./shape";

/** Loaded before the program, this makes Commander print the commands that it was given instead of running one. */
const printCommands = (commanderPath: string) => `
  import { createRequire } from "node:module";
  const { Command } = createRequire(${JSON.stringify(commanderPath)})(${JSON.stringify(commanderPath)});
  const describe = (command) => ({
    names: [command.name(), ...command.aliases()],
    arguments: command.registeredArguments,
    options: command.options.filter((option) => !option.hidden),
    commands: command.commands.map(describe),
  });
  Command.prototype.parseAsync = async function () { console.log(JSON.stringify(describe(this))); };`;

/** Every command of the program at `mainFile`, with its arguments and flags. Hidden flags are not promised. */
export async function readCommands(checkout: string, mainFile: string): Promise<Record<string, Shape>> {
  const commanderPath = createRequire(join(checkout, "package.json")).resolve("commander");
  const preload = `data:text/javascript,${encodeURIComponent(printCommands(commanderPath))}`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--import", preload, mainFile]);
  return Object.fromEntries(listCommands(JSON.parse(stdout), ""));
}

function listCommands(command, prefix: string): [string, Shape][] {
  const inputs = [
    ...command.arguments.map((argument, at) => ({
      name: `argument ${at + 1}`,
      shape: shapeOfValue(argument),
      isRequired: argument.required,
    })),
    ...command.options.flatMap((option) =>
      [option.long, option.short].filter(Boolean).map((name) => ({
        name,
        shape: option.required || option.optional ? shapeOfValue(option) : { type: "boolean" },
        isRequired: option.mandatory,
      })),
    ),
  ];
  const takes = objectOf(
    Object.fromEntries(inputs.map(({ name, shape }) => [name, shape])),
    inputs.filter(({ isRequired }) => isRequired).map(({ name }) => name),
  );
  return command.names.flatMap((name) => [
    [prefix + name, functionOf(takes)],
    ...command.commands.flatMap((child) => listCommands(child, `${prefix}${name} `)),
  ]);
}

function shapeOfValue({ argChoices, variadic, defaultValue }): Shape {
  const one = argChoices ? { enum: argChoices } : { type: "string" };
  return {
    ...(variadic ? { anyOf: [one, { type: "array", items: one }] } : one),
    ...(defaultValue !== undefined && { default: defaultValue }),
  };
}
