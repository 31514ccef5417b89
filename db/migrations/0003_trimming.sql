CREATE TABLE "run_trims" (
	"run_id" uuid PRIMARY KEY NOT NULL,
	"checkpoint" integer NOT NULL,
	"step" integer NOT NULL,
	"event_id" bigint NOT NULL,
	"saved_at" timestamp (3) with time zone NOT NULL,
	"moved_at" timestamp (3) with time zone NOT NULL,
	"cleared" boolean NOT NULL
);
--> statement-breakpoint
CREATE TABLE "storage_measurements" (
	"at" timestamp (3) with time zone PRIMARY KEY NOT NULL,
	"total_bytes" bigint NOT NULL,
	"agents" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "trim_settings" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"enabled" boolean NOT NULL,
	"keep_hours" integer,
	CONSTRAINT "trim_settings_single" CHECK (id)
);
--> statement-breakpoint
CREATE INDEX "run_trims_to_clear" ON "run_trims" USING btree ("run_id") WHERE not cleared;--> statement-breakpoint
-- Version 0.1.0 promised to keep the history of unfinished runs, so trimming starts off in a database that has been used.
-- Every server stores a secret when it first starts.
INSERT INTO "trim_settings" ("enabled") SELECT NOT EXISTS (SELECT FROM "secrets") AND NOT EXISTS (SELECT FROM "runs");
