"use client";

import { Copy } from "lucide-react";
import { Button } from "./button";
import { toast } from "./toast";

/** `navigator.clipboard` is missing on plain http, where the older command still works. */
async function copy(text: string): Promise<void> {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  const supply = (event: ClipboardEvent) => {
    event.preventDefault();
    event.clipboardData?.setData("text/plain", text);
  };
  document.addEventListener("copy", supply);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  if (!copied) throw new Error("The browser refused to copy.");
}

export function CopyButton({
  text,
  label,
  onCopied,
}: {
  text: string;
  label: string;
  onCopied?: (() => void) | undefined;
}) {
  const onClick = () =>
    copy(text).then(
      () => {
        toast("Copied.");
        onCopied?.();
      },
      () => toast("The browser refused to copy. Select the text and copy it yourself.", "bad"),
    );
  return <Button variant="ghost" size="icon" aria-label={label} title={label} icon={<Copy />} onClick={onClick} />;
}

export function CodeBlock({ label, code, onCopied }: { label: string; code: string; onCopied?(): void }) {
  return (
    <figure aria-label={label} className="min-w-0 rounded-lg border bg-canvas">
      <figcaption className="flex items-center justify-between border-b py-0.5 pr-1 pl-3 text-ink-faint text-xs">
        {label}
        <CopyButton text={code} label={`Copy: ${label}`} onCopied={onCopied} />
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <pre tabIndex={0} className="max-h-64 overflow-auto p-3 font-mono text-xs leading-5">
        {code}
      </pre>
    </figure>
  );
}
