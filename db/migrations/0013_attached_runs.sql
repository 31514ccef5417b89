ALTER TABLE "agents" ADD COLUMN "attached" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "pauses" ADD COLUMN "attached" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "admission" jsonb;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "session_key" text;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "session" jsonb;--> statement-breakpoint
CREATE INDEX "runs_by_session" ON "runs" USING btree ("agent","session_key","created_at") WHERE session_key is not null;