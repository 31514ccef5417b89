import { refusal } from "../adapter/refusal.ts";
import type { Settings } from "./settings.ts";

/** Refuses the features of AI SDK 7 whose state lives where no turn can store it. */
export function refuseUnsupported(settings: Settings): void {
  if (Reflect.get(settings, "experimental_steering")) {
    refuse("experimental_steering", "A pause would lose its messages. Send them with client.send.");
  }
  for (const [name, tool] of Object.entries(settings.tools ?? {})) {
    const { deferLoading, experimental_toolCaller: caller } = Object(tool);
    if (deferLoading) {
      refuse(
        `deferLoading, which the tool ${name} has`,
        "The AI SDK would forget at each turn which tools a search had found. Choose activeTools in prepareStep.",
      );
    }
    if (caller?.type === "local" && Reflect.get(settings, "experimental_toolCallers")) {
      refuse(
        `experimental_toolCallers with a caller that runs in this process, as ${name} does`,
        "Its work would not be journalled. Let the model call the tools.",
      );
    }
  }
}

function refuse(feature: string, advice: string): never {
  throw refusal(`fromAiSdk does not support ${feature}. ${advice}`);
}
