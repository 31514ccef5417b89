"use client";

import { Eraser, Lock, TriangleAlert } from "lucide-react";
import { Badge } from "@/components/shared/ui/badge";
import { JsonView } from "@/components/shared/ui/json-view";
import { useDenial } from "@/lib/client/shared/viewer";

const badgeStyle = "align-middle font-sans";

function Secret() {
  const isForbidden = useDenial("readPayloads") !== undefined;
  return (
    <Badge className={badgeStyle}>
      <Lock aria-hidden />
      {isForbidden ? "hidden from viewers" : "secret"}
    </Badge>
  );
}

function drawWithheld(value: unknown) {
  const tag = typeof value === "object" && value !== null ? Reflect.get(value, "$pausepoint") : undefined;
  if (tag === "secret") return <Secret />;
  if (tag !== "erased" && tag !== "unreadable") return undefined;
  return (
    <Badge tone={tag === "erased" ? "neutral" : "bad"} className={badgeStyle}>
      {tag === "erased" ? <Eraser aria-hidden /> : <TriangleAlert aria-hidden />}
      {tag}
    </Badge>
  );
}

/** A state, result, message or effect's details, as the server shows it to a browser. */
export function PayloadView({ value, openDepth }: { value: unknown; openDepth?: number }) {
  return <JsonView value={value} openDepth={openDepth} special={drawWithheld} />;
}
