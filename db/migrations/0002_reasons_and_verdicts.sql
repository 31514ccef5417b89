CREATE TABLE "verdict_changes" (
	"agent" text NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"verdict" text,
	"reasons" jsonb NOT NULL,
	CONSTRAINT "verdict_changes_agent_at_pk" PRIMARY KEY("agent","at")
);
--> statement-breakpoint
CREATE TABLE "verdict_cursor" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"checked_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "verdict_cursor_single" CHECK (id)
);
--> statement-breakpoint
ALTER TABLE "holds" ADD COLUMN "release_reason" text;--> statement-breakpoint
ALTER TABLE "holds" ADD COLUMN "pressed_again_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "holds" ADD COLUMN "replaced_by" uuid;--> statement-breakpoint
CREATE INDEX "events_milestones" ON "events" USING btree ("run_id","type","id") WHERE type in ('run.assigned', 'lease.changed', 'effect.resolved', 'write.strayed', 'step.failed', 'run.rewound');--> statement-breakpoint
CREATE INDEX "operations_rejected" ON "operations" USING btree ("agent","ended_at") WHERE status = 'rejected';