export function Logo() {
  return (
    <svg aria-hidden="true" viewBox="0 0 24 24" className="size-6 shrink-0">
      <rect width="24" height="24" rx="6" className="fill-ink" />
      <path d="M9 7v10M15 7v5.5" strokeWidth="3" strokeLinecap="round" className="stroke-surface" />
      <circle cx="15" cy="16.8" r="1.7" className="fill-held-solid" />
    </svg>
  );
}
