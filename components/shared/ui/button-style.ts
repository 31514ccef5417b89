import { clsx } from "clsx";

const variants = {
  primary: "border-transparent bg-ink text-surface hover:bg-ink/85",
  secondary: "border-line-strong bg-surface text-ink hover:bg-muted",
  ghost: "border-transparent text-ink-soft hover:bg-ink/5 hover:text-ink",
  danger: "border-line-strong bg-surface text-bad hover:border-bad-solid hover:bg-bad-soft",
  destroy: "border-transparent bg-bad text-surface hover:bg-bad/90",
};

const sizes = {
  sm: "h-7 gap-1.5 px-2 text-xs pointer-coarse:h-9",
  md: "h-8 gap-1.5 px-3 text-sm pointer-coarse:h-10",
  icon: "size-7 pointer-coarse:size-9",
};

export interface ButtonLook {
  variant?: keyof typeof variants;
  size?: keyof typeof sizes;
}

export function buttonStyle({ variant = "secondary", size = "md" }: ButtonLook = {}): string {
  return clsx(
    "inline-flex shrink-0 select-none items-center justify-center whitespace-nowrap rounded-md border font-medium",
    "transition-colors aria-busy:cursor-progress aria-disabled:cursor-not-allowed aria-disabled:opacity-50",
    "disabled:cursor-not-allowed disabled:opacity-50 [&_svg]:size-3.5 [&_svg]:shrink-0",
    variants[variant],
    sizes[size],
  );
}
