CREATE TABLE "later_alerts" (
	"id" uuid PRIMARY KEY NOT NULL,
	"kind" text NOT NULL,
	"message" text NOT NULL,
	"path" text NOT NULL,
	"count" integer NOT NULL,
	"agents" jsonb NOT NULL,
	"run_ids" jsonb NOT NULL,
	"hold_ids" jsonb NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"last_at" timestamp (3) with time zone NOT NULL,
	"raised_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "outages" (
	"id" uuid PRIMARY KEY NOT NULL,
	"cause" text NOT NULL,
	"started_at" timestamp (3) with time zone NOT NULL,
	"ended_at" timestamp (3) with time zone NOT NULL,
	"recovered_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "server_heartbeats" (
	"id" uuid PRIMARY KEY NOT NULL,
	"started_at" timestamp (3) with time zone NOT NULL,
	"seen_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "readiness" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"checked_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "readiness_single" CHECK (id)
);
--> statement-breakpoint
ALTER TABLE "alert_destinations" ADD COLUMN "offered_kinds" jsonb;--> statement-breakpoint
ALTER TABLE "drill_schedules" ADD COLUMN "owed" jsonb;--> statement-breakpoint
ALTER TABLE "drill_schedules" ADD COLUMN "delayed_by" text;--> statement-breakpoint
ALTER TABLE "drills" ADD COLUMN "delayed_by" text;--> statement-breakpoint
ALTER TABLE "drills" ADD COLUMN "attempt" integer DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE "drills" ADD COLUMN "retry_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "drills" ADD COLUMN "outages" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "drills" ADD COLUMN "closing" jsonb;--> statement-breakpoint
ALTER TABLE "holds" ADD COLUMN "requested_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "ambiguous" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "happened" boolean;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "fingerprint" uuid;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "repeat_of" uuid;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "borrowed_key" uuid;--> statement-breakpoint
ALTER TABLE "review_checks" ADD COLUMN "findings" jsonb;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "has_ambiguous_failures" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "admitted_until" timestamp (3) with time zone;--> statement-breakpoint
CREATE INDEX "later_alerts_newest" ON "later_alerts" USING btree ("created_at","id");--> statement-breakpoint
CREATE INDEX "later_alerts_by_kind" ON "later_alerts" USING btree ("kind","raised_at");--> statement-breakpoint
CREATE UNIQUE INDEX "later_alerts_gathering" ON "later_alerts" USING btree ("kind") WHERE raised_at is null;--> statement-breakpoint
CREATE INDEX "outages_latest" ON "outages" USING btree ("recovered_at");--> statement-breakpoint
CREATE INDEX "operations_ambiguous" ON "operations" USING btree ("run_id") WHERE ambiguous;--> statement-breakpoint
CREATE INDEX "operations_unknown" ON "operations" USING btree ("run_id") WHERE status = 'unknown';--> statement-breakpoint
CREATE INDEX "operations_by_fingerprint" ON "operations" USING btree ("fingerprint") WHERE status = 'failed' and fingerprint is not null;--> statement-breakpoint
CREATE INDEX "pauses_unconfirmed" ON "pauses" USING btree ("run_id") WHERE outcome = 'worker_lost' and released_at is null;--> statement-breakpoint
CREATE INDEX "stray_writes_leaked" ON "stray_writes" USING btree ("run_id") WHERE leaked;