/** `npm run typecheck` runs this: each line that expects an error fails the check if it compiles. */
import type { Handlers } from "@/server/api/shared/handlers";
import { handlers } from ".";

const { placeHold: _, ...withoutPlaceHold } = handlers;

// @ts-expect-error An operation has no service.
withoutPlaceHold satisfies Handlers;

// @ts-expect-error A service gives another operation's answer.
({ ...handlers, placeHold: handlers.getRun }) satisfies Handlers;

// @ts-expect-error A service stands where a stream is opened.
({ ...handlers, streamEvents: handlers.listRunEvents }) satisfies Handlers;
