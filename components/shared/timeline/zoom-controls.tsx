import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight, ZoomIn, ZoomOut } from "lucide-react";
import { Button } from "@/components/shared/ui/button";

interface ZoomControlsProps {
  zoomed: boolean;
  onZoom(factor: number): void;
  onPan(share: number): void;
  onJump(edge: "start" | "end"): void;
  onReset(): void;
}

export function ZoomControls({ zoomed, onZoom, onPan, onJump, onReset }: ZoomControlsProps) {
  const whole = zoomed ? undefined : "All of it is on screen.";
  const controls = [
    { label: "Jump to the start", icon: <ChevronFirst />, onClick: () => onJump("start") },
    { label: "Earlier", icon: <ChevronLeft />, onClick: () => onPan(-0.5), disabledReason: whole },
    { label: "Later", icon: <ChevronRight />, onClick: () => onPan(0.5), disabledReason: whole },
    { label: "Jump to the end", icon: <ChevronLast />, onClick: () => onJump("end") },
    { label: "Zoom out", icon: <ZoomOut />, onClick: () => onZoom(1 / 2), disabledReason: whole },
    { label: "Zoom in", icon: <ZoomIn />, onClick: () => onZoom(2) },
  ];
  return (
    <div className="flex items-center gap-0.5">
      {controls.map(({ label, ...control }) => (
        <Button key={label} variant="ghost" size="icon" aria-label={label} title={label} {...control} />
      ))}
      <Button variant="ghost" size="sm" disabledReason={whole} onClick={onReset}>
        Show all
      </Button>
    </div>
  );
}
