import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { objectOf, type Shape, type Surface } from "./shape";
import { sourcesOf } from "./sources";
import { TypeReader } from "./types";

/** The OpenAPI document gives these sets as plain strings, so that they may grow. Their members are promised. */
const codeTypes = ["AlertKind", "CheckCode", "DrillStage", "FindingCode", "ReasonCode", "ServiceErrorCode"];
const eventsType = "EventData";

/** What a built checkout gives to the programs that import it, and the types of its events and codes. */
export async function readPackage(checkout: string): Promise<Surface> {
  const [whole, sdk] = [".", "sdk"].map((folder) => readManifest(join(checkout, folder)));
  const importPaths = sdk.importPaths.filter(({ types }) => types);
  const { exporting, extending } = sourcesOf(checkout);
  const files = [
    ...importPaths.map(({ types }) => types),
    ...[eventsType, ...codeTypes].map(exporting),
    ...extending(eventsType),
  ];
  const reader = new TypeReader(checkout, files);
  const sourceType = (name: string) => reader.shapeOfType(reader.exportsOf(exporting(name)).types[name]);
  const [values, types]: Record<string, Shape>[] = [{}, {}];
  try {
    for (const { specifier, types: typesFile, code } of importPaths) {
      const declared = reader.exportsOf(typesFile);
      const loaded = await import(pathToFileURL(code).href);
      for (const [name, symbol] of Object.entries(declared.values)) {
        if (name in loaded) values[`${name} from ${specifier}`] = reader.shapeOfValue(symbol);
      }
      for (const [name, symbol] of Object.entries(declared.types)) {
        const counts = { enum: reader.typeArgumentCounts(symbol) };
        types[`${name} from ${specifier}`] = objectOf({ "type arguments": counts, is: reader.shapeOfType(symbol) });
      }
    }
    const events = sourceType(eventsType);
    const sections = {
      packages: { ...whole.promises, ...sdk.promises },
      "sdk-values": values,
      "sdk-types": types,
      events: (events.$ref ? reader.definitions[events.$ref] : events).properties,
      codes: Object.fromEntries(codeTypes.map((name) => [name, sourceType(name)])),
    };
    return { sections, definitions: reader.definitions };
  } finally {
    reader.close();
  }
}

function readManifest(folder: string) {
  const { name, exports, bin = {}, engines } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const importPaths = Object.entries(exports).map(([path, target]) => ({
    specifier: name + path.slice(1),
    code: join(folder, target.default ?? target),
    types: target.types && join(folder, target.types),
  }));
  const working = importPaths.filter(({ code, types = code }) => existsSync(code) && existsSync(types));
  const programs = Object.keys(bin).filter((program) => existsSync(join(folder, bin[program])));
  const promises = Object.fromEntries([
    ...working.map(({ specifier }) => [`import ${specifier}`, {}]),
    ...programs.map((program) => [`the program ${program}`, {}]),
    [`${name} on Node.js ${engines.node}`, {}],
  ]);
  return { importPaths: working, promises };
}
