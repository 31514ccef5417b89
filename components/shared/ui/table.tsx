import { clsx } from "clsx";
import type { ComponentProps } from "react";

const cellStyle = "h-10 px-2 py-1.5 first:pl-4 last:pr-4";

/** On a phone, hide the lesser columns (`max-md:hidden`) before letting it scroll. */
export function Table({ label, className, ...rest }: ComponentProps<"table"> & { label: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <div tabIndex={0} className="relative overflow-x-auto -outline-offset-2">
      <table aria-label={label} className={clsx("w-full border-collapse text-left", className)} {...rest} />
    </div>
  );
}

export function Tr({ className, ...rest }: ComponentProps<"tr">) {
  return <tr className={clsx("border-t hover:bg-muted/50", className)} {...rest} />;
}

export function Th({ className, ...rest }: ComponentProps<"th">) {
  const style = "h-9 whitespace-nowrap px-2 font-medium text-ink-faint text-xs first:pl-4 last:pr-4";
  return <th scope="col" className={clsx(style, className)} {...rest} />;
}

/** The cell that names its row, which a screen reader repeats as it moves down any column. */
export function RowHead({ className, ...rest }: ComponentProps<"th">) {
  return <th scope="row" className={clsx(cellStyle, "font-normal", className)} {...rest} />;
}

export function Td({ className, ...rest }: ComponentProps<"td">) {
  return <td className={clsx(cellStyle, className)} {...rest} />;
}
