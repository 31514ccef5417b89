import type { EventData, EventView } from "@/lib/contract/engine/events";
import type { OperationStatus } from "@/lib/contract/engine/run-parts";
import type { Activity, ActivityOf, PausePart, Subject, Track } from "@/lib/contract/engine/timeline";
import { checkpointActivityId, trackOfKind } from "./activities";

type AboutOperation = EventData["operation.started"];

/** Turns a run's events, in order, into the spans and instants of its timeline. A repeated event is skipped. */
export function activitiesOf(events: readonly EventView[], { attached = false } = {}): Activity[] {
  const builder = new TimelineBuilder(attached);
  for (const event of events) builder.add(event);
  return builder.activities;
}

class TimelineBuilder {
  readonly activities: Activity[] = [];

  #eventId = 0;
  #stepNumber = 0;
  #step: ActivityOf<"step"> | undefined;
  #worker: ActivityOf<"worker"> | undefined;
  #pause: ActivityOf<"pause"> | undefined;
  #released: string | undefined;
  readonly #operations = new Map<string, ActivityOf<"operation">>();
  readonly #leases = new Map<string, ActivityOf<"lease">>();
  /** The attempts of each effect that were cut off in flight, and whose workers may still report them. */
  readonly #cutOff = new Map<string, ActivityOf<"operation">[]>();

  /** The subjects of an attached run say so, because they are put in other words. */
  readonly #kind: { attached?: true };

  constructor(attached: boolean) {
    this.#kind = attached ? { attached } : {};
  }

  add(event: EventView): void {
    if (event.id <= this.#eventId) return;
    this.#eventId = event.id;
    this.#apply(event, Date.parse(event.at));
  }

  #apply(event: EventView, at: number): void {
    switch (event.type) {
      case "run.assigned":
        this.#endOwnership(at, null);
        this.#worker = this.#open("workers", at, { type: "worker", ...event.data, endedBy: null });
        if (this.#released) this.#enterPause(at, this.#released, "resume");
        this.#released = undefined;
        this.#beginStep(at);
        break;
      case "run.unassigned":
        this.#endOwnership(at, event.data.cause);
        break;
      case "checkpoint.saved":
        this.#open(
          "checkpoints",
          at,
          { type: "checkpoint", ...event.data },
          checkpointActivityId(event.data.number),
        ).end = at;
        if (event.data.cause !== "step") break;
        this.#endStep(at, "finished");
        this.#dropWaits(at);
        this.#stepNumber = event.data.step;
        this.#beginStep(at);
        break;
      case "operation.started":
        this.#beginOperation(at, event.data, trackOfKind[event.data.kind] === "waits" ? "waiting" : "in_flight");
        break;
      case "effect.held":
        this.#beginOperation(at, event.data, "held");
        break;
      case "operation.ended":
        this.#endOperation(at, event.data, event.data.status);
        break;
      case "effect.rejected":
        this.#endOperation(at, event.data, "rejected");
        break;
      case "effect.unknown":
        this.#markUnknown(at, event.data);
        break;
      case "pause.requested": {
        this.#released = undefined;
        // A large hold reaches a run's row only when the run has stopped, so this event can come at the pause's end.
        const { pauseId, idle, sinceRequestMs = 0 } = event.data;
        const firstPart = this.#kind.attached ? "drain" : "signal";
        this.#enterPause(idle ? at : at - sinceRequestMs, pauseId, idle ? null : firstPart);
        break;
      }
      case "pause.signalled":
        if (this.#pause?.subject.part !== "signal") break;
        this.#enterPause(Math.min(at, this.#pause.start + event.data.signalMs), event.data.pauseId, "drain");
        break;
      case "pause.drained":
        if (this.#pause?.subject.part !== "drain") break;
        if (this.#kind.attached) this.#enterPause(at, event.data.pauseId, null);
        else this.#enterPause(Math.min(at, this.#pause.start + event.data.drainMs), event.data.pauseId, "checkpoint");
        break;
      case "pause.stopped": {
        const ended = event.data.outcome === "finished" || event.data.outcome === "killed";
        // An attached run whose drain has not ended was released during it, and so never stopped.
        const calledOff = !ended && this.#kind.attached && this.#pause;
        if (calledOff) calledOff.subject = { ...calledOff.subject, calledOff: true };
        this.#enterPause(at, event.data.pauseId, ended || calledOff ? null : "paused");
        if (this.#pause) this.#pause.subject.troubled = event.data.outcome !== "clean";
        break;
      }
      case "pause.released":
        this.#enterPause(at, event.data.pauseId, null);
        this.#released = event.data.pauseId;
        break;
      case "resume.succeeded":
        if (this.#pause?.subject.part === "resume") this.#enterPause(at, event.data.pauseId, null);
        break;
      case "lease.changed":
        this.#changeLease(at, event.data);
        break;
      case "message.sent":
      case "message.skipped":
      case "message.received":
        this.#open("messages", at, { type: "event", event }).end = at;
        break;
      default:
        this.#notice(event, at);
    }
  }

  #notice(event: EventView, at: number): void {
    this.#open("notices", at, { type: "event", event, ...this.#kind }).end = at;
    switch (event.type) {
      case "step.failed":
        this.#endStep(at, "failed");
        break;
      case "run.rewound":
        this.#stepNumber = event.data.step;
        this.#dropWaits(at);
        break;
      case "write.strayed":
        if (event.data.operationId) this.#endLate(at, event.data.operationId, event.data.leaked);
        break;
      case "effect.resolved":
        this.#revise(event.data.operationId, event.data.happened ? "succeeded" : "dropped");
        break;
      case "pause.overdue":
        if (this.#pause) this.#pause.subject = { ...this.#pause.subject, troubled: true };
        break;
      case "resume.failed": {
        // Search the list, because the activity is already closed if the run failed together with its resume.
        const activity = this.activities.findLast((each): each is ActivityOf<"pause"> => each.subject.type === "pause");
        if (activity?.subject.part !== "resume") break;
        activity.subject = { ...activity.subject, troubled: true };
        this.#enterPause(at, event.data.pauseId, null);
        break;
      }
      case "run.completed":
      case "run.failed":
      case "run.killed":
        this.#endStep(at, event.type === "run.completed" ? "finished" : "interrupted");
        this.#endOwnership(at, null);
        this.#dropWaits(at);
        this.#enterPause(at, "", null);
    }
  }

  #open<Of extends Subject>(
    track: Track,
    start: number,
    subject: Of,
    id = `${subject.type}-${this.#eventId}`,
  ): Activity<Of> {
    const activity = { id, eventId: this.#eventId, track, start, end: null, subject };
    this.activities.push(activity);
    return activity;
  }

  #beginStep(at: number): void {
    if (this.#worker) this.#step = this.#open("steps", at, { type: "step", step: this.#stepNumber, outcome: null });
  }

  #endStep(at: number, outcome: "finished" | "failed" | "interrupted"): void {
    if (this.#step) close(this.#step, at, { outcome });
    this.#step = undefined;
  }

  #endOwnership(at: number, endedBy: ActivityOf<"worker">["subject"]["endedBy"]): void {
    this.#endStep(at, "interrupted");
    if (this.#worker) close(this.#worker, at, { endedBy });
    this.#worker = undefined;
  }

  #beginOperation(at: number, about: AboutOperation, status: OperationStatus): ActivityOf<"operation"> {
    const { operationId, step, kind } = about;
    const earlier = this.#operations.get(operationId);
    if (earlier?.subject.status === status) return earlier;
    if (earlier) close(earlier, at, {});
    const title = about.label ?? about.key;
    const activity = this.#open(trackOfKind[kind], at, { type: "operation", operationId, step, kind, title, status });
    this.#operations.set(operationId, activity);
    return activity;
  }

  #endOperation(
    at: number,
    about: AboutOperation & Partial<EventData["operation.ended"]>,
    status: OperationStatus,
  ): void {
    const { durationMs = 0, usage, duplicate } = about;
    const activity = this.#operations.get(about.operationId) ?? this.#beginOperation(at - durationMs, about, status);
    close(activity, at, { status, ...(usage && { usage }), ...(duplicate && { duplicate }) });
    this.#operations.delete(about.operationId);
  }

  #markUnknown(at: number, about: AboutOperation): void {
    const open = this.#operations.get(about.operationId);
    if (open) this.#endOperation(at, about, "unknown");
    const attempt = open ?? this.#revise(about.operationId, "unknown");
    // An attached run's effect is recorded as ended when the wait for it ends, and its real end may still come.
    if (attempt && (open || this.#kind.attached))
      this.#cutOff.set(about.operationId, [...(this.#cutOff.get(about.operationId) ?? []), attempt]);
  }

  /** An effect that was cut off went on until its late result came. The event does not say which attempt it was. */
  #endLate(at: number, operationId: string, leaked: boolean): void {
    const attempt = this.#cutOff.get(operationId)?.shift();
    if (attempt) close(attempt, at, { late: leaked ? "leak" : "error" });
  }

  /** Changes what is known of an effect that has ended. */
  #revise(operationId: string, status: OperationStatus): ActivityOf<"operation"> | undefined {
    const activity = this.activities.findLast(
      (candidate): candidate is ActivityOf<"operation"> =>
        candidate.subject.type === "operation" && candidate.subject.operationId === operationId,
    );
    if (activity) activity.subject = { ...activity.subject, status };
    return activity;
  }

  /** Waits and held effects end with their step. An effect in flight always gets an event of its own. */
  #dropWaits(at: number): void {
    for (const [id, activity] of this.#operations) {
      if (activity.subject.status === "in_flight") continue;
      close(activity, at, activity.subject.status === "held" ? {} : { status: "dropped" });
      this.#operations.delete(id);
    }
  }

  #enterPause(at: number, pauseId: string, part: PausePart | null): void {
    if (this.#pause) close(this.#pause, at, {});
    this.#pause = part
      ? this.#open("pauses", at, { type: "pause", pauseId, part, troubled: false, ...this.#kind })
      : undefined;
  }

  #changeLease(at: number, lease: EventData["lease.changed"]): void {
    const earlier = this.#leases.get(lease.leaseId);
    if (earlier) close(earlier, at, {});
    this.#leases.delete(lease.leaseId);
    if (lease.status === "released") return;
    const activity = this.#open("leases", at, { type: "lease", ...lease });
    if (lease.status === "lost") activity.end = at;
    else this.#leases.set(lease.leaseId, activity);
  }
}

function close<Of extends Subject>(activity: Activity<Of>, at: number, change: Partial<Of>): void {
  activity.end = Math.max(at, activity.start);
  activity.subject = { ...activity.subject, ...change };
}
