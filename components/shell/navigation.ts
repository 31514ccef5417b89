import {
  Activity,
  Bot,
  Boxes,
  CalendarCheck,
  ChartColumn,
  CirclePause,
  Gauge,
  HardDrive,
  History,
  KeyRound,
  ListChecks,
  type LucideIcon,
  ScrollText,
  Server,
  ShieldCheck,
  Siren,
  Users,
} from "lucide-react";
import type { Viewer } from "@/lib/client/shared/viewer";
import { may, mayEverywhere } from "@/lib/domain/shared/actors";

export const groups = ["Assurance", "Admin"] as const;

export interface Destination {
  href: string;
  label: string;
  Icon: LucideIcon;
  /** The keyboard shortcut: this key, pressed after "g". */
  key: string;
  /** Pages without a group are listed first. On a phone, the grouped ones are under "More". */
  group?: (typeof groups)[number];
  /** Another path under which this link is shown as the current one. */
  also?: string;
  /** Without this, everyone is shown the link. */
  isFor?(viewer: Viewer): boolean;
}

const isAdmin = ({ role }: Viewer) => may(role, "administer");
const isServerAdmin = (viewer: Viewer) => mayEverywhere(viewer, "administer");

export const navigation: Destination[] = [
  { href: "/", label: "Fleet", Icon: Activity, key: "f", also: "/runs" },
  { href: "/holds", label: "Holds", Icon: CirclePause, key: "h" },
  { href: "/agents", label: "Agents", Icon: Bot, key: "a" },
  { href: "/workers", label: "Workers", Icon: Server, key: "w" },
  { href: "/usage", label: "Usage", Icon: ChartColumn, key: "c", group: "Assurance" },
  { href: "/rules", label: "Rules", Icon: Gauge, key: "r", group: "Assurance" },
  { href: "/trust", label: "Trust", Icon: ShieldCheck, key: "t", group: "Assurance" },
  { href: "/drills", label: "Drills", Icon: CalendarCheck, key: "d", group: "Assurance" },
  { href: "/history", label: "History", Icon: History, key: "y", group: "Assurance" },
  { href: "/follow-ups", label: "Follow-ups", Icon: ListChecks, key: "o", group: "Assurance" },
  { href: "/alerts", label: "Alerts", Icon: Siren, key: "l", group: "Admin" },
  { href: "/storage", label: "Storage", Icon: HardDrive, key: "s", group: "Admin" },
  { href: "/team", label: "Team", Icon: Users, key: "m", group: "Admin", isFor: isServerAdmin },
  { href: "/audit", label: "Audit", Icon: ScrollText, key: "u", group: "Admin", isFor: isAdmin },
  { href: "/tokens", label: "Tokens", Icon: KeyRound, key: "k", group: "Admin", isFor: isAdmin },
  {
    href: "/projects",
    label: "Projects",
    Icon: Boxes,
    key: "p",
    group: "Admin",
    isFor: (viewer) => isServerAdmin(viewer) || viewer.projects.length > 1,
  },
];
