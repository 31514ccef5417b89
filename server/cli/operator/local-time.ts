export const localZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;

const styles = {
  time: { timeStyle: "short" },
  day: { weekday: "short", day: "numeric", month: "short", year: "numeric" },
} satisfies Record<string, Intl.DateTimeFormatOptions>;

/** "10:00", or "Tue 5 Jan 2027". */
export function inZone(at: string, timeZone: string, style: keyof typeof styles): string {
  return new Date(at).toLocaleString("en-GB", { ...styles[style], timeZone }).replace(",", "");
}

export function dayAndTime(at: string, timeZone: string): string {
  return `${inZone(at, timeZone, "day")}, ${inZone(at, timeZone, "time")}`;
}
