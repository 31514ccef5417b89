CREATE TABLE "run_minutes" (
	"run_id" uuid NOT NULL,
	"minute" timestamp (3) with time zone NOT NULL,
	"input_tokens" double precision NOT NULL,
	"output_tokens" double precision NOT NULL,
	"cost_usd" double precision,
	"calls" bigint NOT NULL,
	"effects" bigint NOT NULL,
	"errors" bigint NOT NULL,
	"unpriced" bigint NOT NULL,
	"weight" double precision NOT NULL,
	CONSTRAINT "run_minutes_run_id_minute_pk" PRIMARY KEY("run_id","minute")
);
--> statement-breakpoint
CREATE TABLE "run_tools" (
	"run_id" uuid NOT NULL,
	"name" text NOT NULL,
	CONSTRAINT "run_tools_run_id_name_pk" PRIMARY KEY("run_id","name")
);
--> statement-breakpoint
CREATE TABLE "run_weights" (
	"run_id" uuid PRIMARY KEY NOT NULL,
	"weight" double precision NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tool_minutes" (
	"minute" timestamp (3) with time zone NOT NULL,
	"agent" text NOT NULL,
	"kind" text NOT NULL,
	"name" text NOT NULL,
	"input_tokens" double precision NOT NULL,
	"output_tokens" double precision NOT NULL,
	"cost_usd" double precision,
	"calls" bigint NOT NULL,
	"effects" bigint NOT NULL,
	"errors" bigint NOT NULL,
	"unpriced" bigint NOT NULL,
	"weight" double precision NOT NULL,
	CONSTRAINT "tool_minutes_minute_agent_kind_name_pk" PRIMARY KEY("minute","agent","kind","name")
);
--> statement-breakpoint
CREATE TABLE "tool_totals" (
	"agent" text NOT NULL,
	"kind" text NOT NULL,
	"name" text NOT NULL,
	"input_tokens" double precision NOT NULL,
	"output_tokens" double precision NOT NULL,
	"cost_usd" double precision,
	"calls" bigint NOT NULL,
	"effects" bigint NOT NULL,
	"errors" bigint NOT NULL,
	"unpriced" bigint NOT NULL,
	"weight" double precision NOT NULL,
	"first_at" timestamp (3) with time zone NOT NULL,
	"last_at" timestamp (3) with time zone NOT NULL,
	"unpriced_model" text,
	CONSTRAINT "tool_totals_agent_kind_name_pk" PRIMARY KEY("agent","kind","name")
);
--> statement-breakpoint
CREATE TABLE "trip_totals" (
	"agent" text NOT NULL,
	"mode" text NOT NULL,
	"trips" bigint NOT NULL,
	CONSTRAINT "trip_totals_agent_mode_pk" PRIMARY KEY("agent","mode")
);
--> statement-breakpoint
CREATE TABLE "usage_cursor" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"event_id" bigint NOT NULL,
	"sweep" jsonb NOT NULL,
	CONSTRAINT "usage_cursor_single" CHECK (id)
);
--> statement-breakpoint
CREATE INDEX "run_minutes_by_minute" ON "run_minutes" USING btree ("minute");--> statement-breakpoint
CREATE INDEX "run_tools_by_name" ON "run_tools" USING btree ("name");--> statement-breakpoint
CREATE INDEX "run_weights_heaviest" ON "run_weights" USING btree ("weight","run_id");