CREATE TABLE "unfinished_releases" (
	"id" uuid PRIMARY KEY NOT NULL,
	"hold_ids" uuid[] NOT NULL,
	"run_ids" uuid[] NOT NULL,
	"actor" jsonb NOT NULL,
	"reason" text,
	"created_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "vouched_runs" (
	"id" uuid PRIMARY KEY NOT NULL,
	"hold_id" uuid NOT NULL,
	"run_ids" uuid[] NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "run_census" (
	"agent" text NOT NULL,
	"ancestor_agents" text[] NOT NULL,
	"standing" text NOT NULL,
	"runs" integer NOT NULL
);
--> statement-breakpoint
ALTER TABLE "holds" ADD COLUMN "signalled" boolean DEFAULT true NOT NULL;--> statement-breakpoint
ALTER TABLE "kills" ADD COLUMN "unfinished_run_ids" uuid[];--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "vouch" jsonb;--> statement-breakpoint
CREATE INDEX "vouched_runs_by_hold" ON "vouched_runs" USING btree ("hold_id","created_at");--> statement-breakpoint
CREATE INDEX "events_partial_releases" ON "events" USING btree ("hold_id") WHERE type = 'hold.runs_released';--> statement-breakpoint
CREATE INDEX "holds_by_scope" ON "holds" USING gin ("scope" jsonb_path_ops) WITH (fastupdate=off) WHERE released_at is null;--> statement-breakpoint
CREATE INDEX "kills_unfinished" ON "kills" USING btree ("created_at") WHERE unfinished_run_ids is not null;--> statement-breakpoint
CREATE INDEX "operations_open_by_kind" ON "operations" USING btree ("run_id","status","kind") WHERE status in ('held', 'in_flight', 'waiting', 'unknown');--> statement-breakpoint
CREATE INDEX "runs_by_labels" ON "runs" USING gin ("labels" jsonb_path_ops) WITH (fastupdate=off) WHERE finished_at is null and labels <> '{}';--> statement-breakpoint
DROP INDEX "operations_open";--> statement-breakpoint
ALTER TABLE "runs" SET (fillfactor = 70);
