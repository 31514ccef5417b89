CREATE TABLE "stream_parts" (
	"run_id" uuid NOT NULL,
	"last_offset" integer NOT NULL,
	"count" integer NOT NULL,
	"type" text NOT NULL,
	"step" integer NOT NULL,
	"operation" text,
	"content" text,
	CONSTRAINT "stream_parts_run_id_last_offset_pk" PRIMARY KEY("run_id","last_offset")
);
--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "chunks" jsonb;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "stream" jsonb;