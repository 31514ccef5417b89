CREATE TABLE "family_meters" (
	"run_id" uuid PRIMARY KEY NOT NULL,
	"agent" text NOT NULL,
	"meter" jsonb
);
--> statement-breakpoint
CREATE TABLE "prices" (
	"model" text PRIMARY KEY NOT NULL,
	"input_usd_per_million" double precision NOT NULL,
	"output_usd_per_million" double precision NOT NULL,
	"updated_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "rule_trips" (
	"id" uuid PRIMARY KEY NOT NULL,
	"rule_id" uuid NOT NULL,
	"rule_name" text NOT NULL,
	"condition" jsonb NOT NULL,
	"mode" text NOT NULL,
	"meter_id" uuid NOT NULL,
	"run_id" uuid NOT NULL,
	"agent" text NOT NULL,
	"scope" jsonb NOT NULL,
	"evidence" jsonb NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"pending" boolean NOT NULL,
	"hold_id" uuid,
	"remedy" text
);
--> statement-breakpoint
CREATE TABLE "rule_windows" (
	"meter_id" uuid PRIMARY KEY NOT NULL,
	"slots" jsonb NOT NULL,
	"mark" jsonb
);
--> statement-breakpoint
CREATE TABLE "rules" (
	"id" uuid PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"scope" jsonb NOT NULL,
	"condition" jsonb NOT NULL,
	"mode" text NOT NULL,
	"meter_id" uuid NOT NULL,
	"problem" text,
	"created_by" jsonb NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"updated_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "counted" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "meter" jsonb;--> statement-breakpoint
CREATE INDEX "rule_trips_newest" ON "rule_trips" USING btree ("created_at","id");--> statement-breakpoint
CREATE INDEX "rule_trips_by_rule" ON "rule_trips" USING btree ("rule_id","created_at");--> statement-breakpoint
CREATE INDEX "rule_trips_by_run" ON "rule_trips" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "rule_trips_pending" ON "rule_trips" USING btree ("created_at") WHERE pending;--> statement-breakpoint
INSERT INTO "rules" ("id", "name", "scope", "condition", "mode", "meter_id", "created_by", "created_at", "updated_at")
VALUES (gen_random_uuid(), 'Loops', '{"all": true}', '{"repeats": 5}', 'observe', gen_random_uuid(),
	'{"kind": "system", "id": "system", "name": "Pausepoint"}', now(), now());
