/**
 * Whether a command is a way on from some state. The server turns down a `refused` command. It accepts a `futile` one,
 * since a program may know better or may be repeating itself, but that would change nothing, so no page offers it.
 */
export type Way = { is: "offered"; why?: undefined } | { is: "futile" | "refused"; why: string };

export const offered: Way = { is: "offered" };

export const futile = (why: string): Way => ({ is: "futile", why });

export const refused = (why: string): Way => ({ is: "refused", why });

export const isOffered = ({ is }: Way): boolean => is === "offered";
