"use client";

import { Lock, TriangleAlert } from "lucide-react";
import { Badge } from "@/components/ui/badge";
import { JsonView } from "@/components/ui/json-view";

function drawWithheld(value: unknown) {
  const tag = typeof value === "object" && value !== null ? Reflect.get(value, "$pausepoint") : undefined;
  if (tag !== "secret" && tag !== "unreadable") return undefined;
  return (
    <Badge tone={tag === "secret" ? "neutral" : "bad"} className="align-middle font-sans">
      {tag === "secret" ? <Lock aria-hidden /> : <TriangleAlert aria-hidden />}
      {tag}
    </Badge>
  );
}

/** A state, result, message or effect's details, as the server shows it to a browser. */
export function PayloadView({ value, openDepth }: { value: unknown; openDepth?: number }) {
  return <JsonView value={value} openDepth={openDepth} special={drawWithheld} />;
}
