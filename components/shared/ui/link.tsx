import { clsx } from "clsx";
import NextLink from "next/link";
import type { ComponentProps } from "react";
import { type ButtonLook, buttonStyle } from "./button-style";

type LinkProps = ComponentProps<typeof NextLink>;

/** Never prefetches: a table of links would fill the few connections that Pause needs. */
export function Link(props: LinkProps) {
  return <NextLink prefetch={false} {...props} />;
}

export function TextLink({ className, ...rest }: LinkProps) {
  const style = "text-ink underline decoration-line-strong underline-offset-2 hover:decoration-current";
  return <Link className={clsx(style, className)} {...rest} />;
}

export function ButtonLink({ variant, size, className, ...rest }: LinkProps & ButtonLook) {
  return <Link className={clsx(buttonStyle({ variant, size }), className)} {...rest} />;
}
