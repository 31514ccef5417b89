ALTER TABLE "holds" ADD COLUMN "requested_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "ambiguous" boolean DEFAULT false NOT NULL;--> statement-breakpoint
CREATE INDEX "operations_ambiguous" ON "operations" USING btree ("run_id") WHERE ambiguous;--> statement-breakpoint
CREATE INDEX "operations_unknown" ON "operations" USING btree ("run_id") WHERE status = 'unknown';--> statement-breakpoint
CREATE INDEX "pauses_unconfirmed" ON "pauses" USING btree ("run_id") WHERE outcome = 'worker_lost' and released_at is null;--> statement-breakpoint
CREATE INDEX "stray_writes_leaked" ON "stray_writes" USING btree ("run_id") WHERE leaked;