import { clsx } from "clsx";
import { formatCount } from "@/lib/domain/shared/format";
import { isGroup, type Piece } from "./layout";
import { groupStyle, ROW_PX, shapeStyle, toneColour } from "./look";

const LEAST_WIDTH_PX = 4;
const INSTANT_WIDTH_PX = 14;
const LABEL_FROM_PX = 36;

interface PieceButtonProps {
  piece: Piece;
  name: string;
  selected: boolean;
  tabStop: boolean;
  onPress(): void;
  onFocus(): void;
}

export function PieceButton({ piece, name, selected, tabStop, onPress, onFocus }: PieceButtonProps) {
  const { mark, count, left, right, row, worst } = piece;
  const isInstant = count === 1 && (mark.shape === "diamond" || mark.shape === "dot");
  const width = isInstant ? INSTANT_WIDTH_PX : Math.max(right - left - 1, count > 1 ? 8 : LEAST_WIDTH_PX);
  return (
    <button
      type="button"
      data-mark={mark.id}
      aria-label={name}
      aria-pressed={isGroup(piece) ? undefined : selected}
      title={name}
      tabIndex={tabStop ? 0 : -1}
      onClick={onPress}
      onFocus={onFocus}
      className={clsx(
        "absolute rounded -outline-offset-1 before:absolute before:-inset-x-0.5 before:inset-y-0 hover:bg-ink/10 focus-visible:z-20",
        toneColour[worst.tone],
        isGroup(piece) && "cursor-zoom-in",
        selected ? "z-10 ring-2 ring-ink ring-inset" : width < 12 && "z-5",
      )}
      style={{ left: isInstant ? left - width / 2 : left, width, top: row * ROW_PX, height: ROW_PX }}
    >
      <span className={clsx("absolute", count > 1 ? groupStyle : shapeStyle[mark.shape])} />
      {width >= LABEL_FROM_PX && count === 1 && (
        <span className="relative block truncate px-1.5 text-left text-[0.6875rem] text-ink">{mark.label}</span>
      )}
      {width >= 2 * LABEL_FROM_PX && count > 1 && (
        <span className="relative rounded-sm bg-surface px-1 text-[0.6875rem] text-ink">{formatCount(count)} more</span>
      )}
    </button>
  );
}
