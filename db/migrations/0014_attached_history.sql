ALTER TABLE "hold_reports" ADD COLUMN "attached_runs" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "kills" ADD COLUMN "attached_runs" integer DEFAULT 0 NOT NULL;