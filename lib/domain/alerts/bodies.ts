import type { AlertView } from "@/lib/contract/alerts/alerts";
import type { DestinationKind } from "@/lib/contract/alerts/codes";
import { DEFAULT_PROJECT } from "@/lib/contract/shared/codes";
import { describeEnding, describePlacing, type HoldStory } from "@/lib/domain/engine/views/hold-story";
import { formatCount, formatList, formatTime } from "@/lib/domain/shared/format";
import { iso } from "@/lib/domain/shared/time";
import { OTHER_RULE } from "./grouping";
import { titleOf } from "./kinds";
import type { AlertRecord } from "./records";

/** The project that an alert is about, and the address of its pages. */
export interface AlertOrigin {
  project: string;
  projectUrl: string;
}

export type AlertedHold = HoldStory & { createdAt: number; releasedAt: number | null };

/** The hold that the alert's first occurrence was under, if any. A failed pause must not be told as one that was made. */
export function holdIdOf({ kind, holdIds: [first], path }: AlertRecord): string | undefined {
  return kind !== "pause_failed" && path === `/holds/${first}` ? first : undefined;
}

function describeHold(hold: AlertedHold, { kind, agents, message }: AlertRecord): string {
  // The alert knows only some of the agents, so they are named only where the hold is on a single run.
  const isOfOneRun = "runIds" in hold.scope && hold.scope.runIds.length === 1 && agents.length === 1;
  const when = `on ${formatTime(hold.createdAt)}`;
  // A trip's message has already given the rule, the scope and the evidence.
  const whose = message.includes(OTHER_RULE) ? "The first trip's" : "Its";
  const placing =
    kind === "rule_tripped"
      ? `${whose} hold was placed ${when}.`
      : describePlacing(hold, isOfOneRun ? agents : [], when);
  const ending = hold.releasedAt !== null && describeEnding(hold, `on ${formatTime(hold.releasedAt)}`);
  return ending ? `${placing} ${ending}` : placing;
}

function withoutHold(alert: AlertRecord): AlertRecord {
  const which = alert.count > 1 ? "the first trip" : "this trip";
  const message = `${alert.message}\nNo hold is on record for ${which}. The run may have finished first.`;
  return { ...alert, message, path: `/runs/${alert.runIds[0]}`, holdIds: alert.holdIds.slice(1) };
}

/** The hold's line is added here and not stored, because a pause's reason and its end come after its alert. */
export function viewAlert(stored: AlertRecord, { project, projectUrl }: AlertOrigin, hold?: AlertedHold): AlertView {
  const alert = stored.kind === "rule_tripped" && !hold ? withoutHold(stored) : stored;
  const { id, kind, count, agents, runIds, holdIds } = alert;
  const message = hold ? `${alert.message}\n${describeHold(hold, alert)}` : alert.message;
  const [title, url, createdAt] = [titleOf(kind, count), projectUrl + alert.path, iso(alert.createdAt)];
  return { id, kind, project, title, message, count, agents, runIds, holdIds, url, createdAt };
}

export function testAlert(
  id: string,
  senderName: string,
  { project, projectUrl }: AlertOrigin,
  now: number,
): AlertView {
  const words = { title: "Test alert", message: `${senderName} sent this to check the destination. Nothing is wrong.` };
  const aboutNothing = { count: 0, agents: [], runIds: [], holdIds: [] };
  return { id, kind: "test", project, ...words, ...aboutNothing, url: `${projectUrl}/alerts`, createdAt: iso(now) };
}

/** Slack refuses a section of more than 3,000 characters, so a long one is cut well short of that. */
const SLACK_SECTION_LENGTH = 1400;
/** It also refuses over 50 blocks, and a user's text can look like any number of paragraphs. */
const SLACK_SECTIONS = 20;

/**
 * An alert's message for people. It is about the first occurrence, and says so if there are more. Its last line, which is
 * about the hold, is a paragraph of its own so that a long error cannot crowd it out. So is each further rule.
 */
export function paragraphsOf({ message, count }: AlertView): string[] {
  const whole = count > 1 ? `The first of ${formatCount(count)}: ${message}` : message;
  return whole.split(new RegExp(`(?=${OTHER_RULE})|(?=\\n[^\\n]*$)`)).map((paragraph) => paragraph.trimStart());
}

function escapeForSlack(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** Users' words go only into `plain_text`, where they cannot mention a channel or disguise a link. */
function slackMessage(alert: AlertView): object {
  const { project, agents, url, createdAt } = alert;
  // Several projects may send to one channel.
  const title = project === DEFAULT_PROJECT ? alert.title : `${alert.title} in ${project}`;
  const plain = (text: string) => ({ type: "plain_text", text, emoji: false });
  const sectionOf = (text: string) => {
    const characters = [...text];
    const cut =
      characters.length > SLACK_SECTION_LENGTH ? `${characters.slice(0, SLACK_SECTION_LENGTH).join("")}…` : text;
    return { type: "section", text: plain(cut) };
  };
  const link = { type: "mrkdwn", text: `<${escapeForSlack(url)}|Open in Pausepoint>` };
  const about = agents.length > 0 ? [plain(`${agents.length > 1 ? "Agents" : "Agent"}: ${formatList(agents)}`)] : [];
  return {
    text: `Pausepoint: ${title}`,
    blocks: [
      { type: "header", text: plain(title) },
      ...paragraphsOf(alert).filter(Boolean).slice(0, SLACK_SECTIONS).map(sectionOf),
      { type: "context", elements: [link, plain(formatTime(createdAt)), ...about] },
    ],
  };
}

export function bodyFor(destination: DestinationKind, alert: AlertView): string {
  return JSON.stringify(
    destination === "slack"
      ? slackMessage(alert)
      : { type: `alert.${alert.kind}`, timestamp: alert.createdAt, data: alert },
  );
}
