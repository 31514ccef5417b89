import type { AlertView } from "@/lib/contract/alerts/alerts";
import type { DestinationKind } from "@/lib/contract/alerts/codes";
import { iso } from "@/lib/domain/shared/time";
import { titleOf } from "./kinds";
import type { AlertRecord } from "./records";

export function viewAlert(alert: AlertRecord, publicUrl: string): AlertView {
  const { id, kind, message, count, agents, runIds, holdIds } = alert;
  const [title, url, createdAt] = [titleOf(kind, count), publicUrl + alert.path, iso(alert.createdAt)];
  return { id, kind, title, message, count, agents, runIds, holdIds, url, createdAt };
}

export function testAlert(id: string, senderName: string, publicUrl: string, now: number): AlertView {
  const words = { title: "Test alert", message: `${senderName} sent this to check the destination. Nothing is wrong.` };
  const aboutNothing = { count: 0, agents: [], runIds: [], holdIds: [] };
  return { id, kind: "test", ...words, ...aboutNothing, url: `${publicUrl}/alerts`, createdAt: iso(now) };
}

/** Slack refuses a section of more than 3,000 characters, so a long message is cut well short of that. */
const SLACK_MESSAGE_LENGTH = 1400;

function escapeForSlack(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** Users' words go only into `plain_text`, where they cannot mention a channel or disguise a link. */
function slackMessage({ title, message, count, agents, url }: AlertView): object {
  const plain = (text: string) => ({ type: "plain_text", text, emoji: false });
  const detail = [...message].slice(0, SLACK_MESSAGE_LENGTH).join("");
  const link = { type: "mrkdwn", text: `<${escapeForSlack(url)}|Open in Pausepoint>` };
  return {
    text: `Pausepoint: ${title}`,
    blocks: [
      { type: "header", text: plain(title) },
      { type: "section", text: plain(count > 1 ? `The first: ${detail}` : detail) },
      { type: "context", elements: agents.length > 0 ? [link, plain(agents.join(", "))] : [link] },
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
