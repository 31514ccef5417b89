ALTER TABLE "operations" ADD COLUMN "ambiguous" boolean DEFAULT false NOT NULL;--> statement-breakpoint
CREATE INDEX "operations_ambiguous" ON "operations" USING btree ("run_id") WHERE ambiguous;