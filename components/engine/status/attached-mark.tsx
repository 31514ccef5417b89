import { Plug } from "lucide-react";
import { Badge } from "@/components/shared/ui/badge";
import { attachedWords, wayInName } from "@/lib/domain/engine/views/attached-words";

/** Stands beside the name of an attached run or agent. `compact` shows only the icon, where a row has no room. */
export function AttachedMark({ via, compact = false }: { via?: string; compact?: boolean }) {
  const title = `Attached${via ? ` through ${wayInName(via)}` : ""}. ${attachedWords.whatItIs}`;
  return (
    <Badge title={title} className="relative">
      <Plug aria-hidden />
      <span className={compact ? "sr-only" : undefined}>Attached</span>
    </Badge>
  );
}
