CREATE TABLE "agent_builds" (
	"agent" text NOT NULL,
	"version" integer NOT NULL,
	"build" text NOT NULL,
	"first_seen_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "agent_builds_agent_version_build_pk" PRIMARY KEY("agent","version","build")
);
--> statement-breakpoint
CREATE TABLE "agents" (
	"name" text PRIMARY KEY NOT NULL,
	"declaration" jsonb,
	"drill_input" text,
	"overrides" jsonb NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "alert_deliveries" (
	"id" uuid PRIMARY KEY NOT NULL,
	"alert_id" uuid,
	"title" text NOT NULL,
	"destination_id" uuid NOT NULL,
	"destination_name" text NOT NULL,
	"body" text NOT NULL,
	"status" text NOT NULL,
	"attempts" jsonb NOT NULL,
	"due_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "alert_deliveries_pending_is_due" CHECK ((status = 'pending') = (due_at is not null))
);
--> statement-breakpoint
CREATE TABLE "alert_destinations" (
	"id" uuid PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"kind" text NOT NULL,
	"url" text NOT NULL,
	"secret" text,
	"alert_kinds" jsonb,
	"created_at" timestamp (3) with time zone NOT NULL,
	"created_by" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "alert_cursor" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"event_id" bigint NOT NULL,
	CONSTRAINT "alert_cursor_single" CHECK (id)
);
--> statement-breakpoint
CREATE TABLE "alert_marks" (
	"key" text PRIMARY KEY NOT NULL,
	"outcome_id" uuid,
	"marked_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "alerts" (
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
CREATE TABLE "audit_drafts" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"record" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "audit_entries" (
	"number" bigint PRIMARY KEY NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"record" json NOT NULL,
	"previous_hash" text NOT NULL,
	"hash" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "audit_head" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"number" bigint NOT NULL,
	"hash" text NOT NULL,
	CONSTRAINT "audit_head_is_one_row" CHECK (id)
);
--> statement-breakpoint
CREATE TABLE "payload_openings" (
	"actor_id" text NOT NULL,
	"run_id" uuid NOT NULL,
	"kind" text NOT NULL,
	"audited_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "payload_openings_actor_id_run_id_kind_pk" PRIMARY KEY("actor_id","run_id","kind")
);
--> statement-breakpoint
CREATE TABLE "accounts" (
	"id" text PRIMARY KEY NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp with time zone DEFAULT now() NOT NULL,
	"user_id" text NOT NULL,
	"account_id" text NOT NULL,
	"provider_id" text NOT NULL,
	"password" text,
	"access_token" text,
	"refresh_token" text,
	"id_token" text,
	"access_token_expires_at" timestamp with time zone,
	"refresh_token_expires_at" timestamp with time zone,
	"scope" text
);
--> statement-breakpoint
CREATE TABLE "sessions" (
	"id" text PRIMARY KEY NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp with time zone DEFAULT now() NOT NULL,
	"user_id" text NOT NULL,
	"token" text NOT NULL,
	"expires_at" timestamp with time zone NOT NULL,
	"ip_address" text,
	"user_agent" text,
	CONSTRAINT "sessions_token_unique" UNIQUE("token")
);
--> statement-breakpoint
CREATE TABLE "users" (
	"id" text PRIMARY KEY NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp with time zone DEFAULT now() NOT NULL,
	"name" text NOT NULL,
	"email" text NOT NULL,
	"email_verified" boolean DEFAULT false NOT NULL,
	"image" text,
	"role" text DEFAULT 'viewer' NOT NULL,
	CONSTRAINT "users_email_unique" UNIQUE("email"),
	CONSTRAINT "users_role" CHECK ("users"."role" in ('viewer', 'operator', 'admin'))
);
--> statement-breakpoint
CREATE TABLE "verifications" (
	"id" text PRIMARY KEY NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp with time zone DEFAULT now() NOT NULL,
	"identifier" text NOT NULL,
	"value" text NOT NULL,
	"expires_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "secrets" (
	"name" text PRIMARY KEY NOT NULL,
	"value" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "setup_links" (
	"token_hash" text PRIMARY KEY NOT NULL,
	"expires_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "checkpoints" (
	"run_id" uuid NOT NULL,
	"number" integer NOT NULL,
	"agent" text NOT NULL,
	"step" integer NOT NULL,
	"cause" text NOT NULL,
	"version" integer NOT NULL,
	"size_bytes" integer NOT NULL,
	"chain_links" integer DEFAULT 0 NOT NULL,
	"chain_bytes" integer DEFAULT 0 NOT NULL,
	"gap_ms" bigint NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "checkpoints_run_id_number_pk" PRIMARY KEY("run_id","number")
);
--> statement-breakpoint
CREATE TABLE "commands" (
	"actor_id" text NOT NULL,
	"key" text NOT NULL,
	"fingerprint" text NOT NULL,
	"result" jsonb,
	"created_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "commands_actor_id_key_pk" PRIMARY KEY("actor_id","key")
);
--> statement-breakpoint
CREATE TABLE "drill_schedules" (
	"id" uuid PRIMARY KEY NOT NULL,
	"agent" text NOT NULL,
	"kind" text NOT NULL,
	"options" jsonb NOT NULL,
	"cadence" jsonb NOT NULL,
	"time_zone" text NOT NULL,
	"blackouts" jsonb NOT NULL,
	"next_due_at" timestamp (3) with time zone,
	"created_by" jsonb NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "drills" (
	"id" uuid PRIMARY KEY NOT NULL,
	"agent" text NOT NULL,
	"kind" text NOT NULL,
	"options" jsonb NOT NULL,
	"reason" text,
	"trigger" text NOT NULL,
	"schedule_id" uuid,
	"due_at" timestamp (3) with time zone,
	"started_by" jsonb NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"finished_at" timestamp (3) with time zone,
	"status" text NOT NULL,
	"stages" jsonb NOT NULL,
	"run_ids" uuid[] NOT NULL,
	"rounds" jsonb NOT NULL,
	"checks" jsonb NOT NULL,
	"summary" text,
	"version" integer,
	"code" jsonb NOT NULL,
	"revision" integer NOT NULL,
	"tended_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "drills_once_when_due" UNIQUE("schedule_id","due_at"),
	CONSTRAINT "drills_finished_is_final" CHECK ((finished_at is null) = (status = 'running'))
);
--> statement-breakpoint
CREATE TABLE "events" (
	"id" bigint PRIMARY KEY GENERATED BY DEFAULT AS IDENTITY (sequence name "events_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"at" timestamp (3) with time zone NOT NULL,
	"type" text NOT NULL,
	"run_id" uuid,
	"hold_id" uuid,
	"actor" jsonb,
	"data" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "expired_runs" (
	"id" uuid PRIMARY KEY NOT NULL
);
--> statement-breakpoint
CREATE TABLE "failed_resumes" (
	"id" uuid PRIMARY KEY NOT NULL,
	"agent" text NOT NULL,
	"run_id" uuid NOT NULL,
	"pause_id" uuid NOT NULL,
	"hold_id" uuid,
	"handover" boolean NOT NULL,
	"is_drill" boolean NOT NULL,
	"cause" text NOT NULL,
	"message" text NOT NULL,
	"version" integer,
	"step" integer NOT NULL,
	"work_lost_ms" bigint NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"sequel" text,
	"clean_resumes_before" bigint,
	"resolved_at" timestamp (3) with time zone,
	"resolved_by" jsonb,
	"resolution" text,
	CONSTRAINT "failed_resumes_say_what_was_done" CHECK ((resolved_at is null) = (resolution is null))
);
--> statement-breakpoint
CREATE TABLE "fleet_settings" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"target_ms" integer NOT NULL,
	CONSTRAINT "fleet_settings_single" CHECK (id)
);
--> statement-breakpoint
CREATE TABLE "hold_members" (
	"hold_id" uuid NOT NULL,
	"run_id" uuid NOT NULL,
	"pause_id" uuid,
	"joined_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "hold_members_hold_id_run_id_pk" PRIMARY KEY("hold_id","run_id")
);
--> statement-breakpoint
CREATE TABLE "hold_report_agents" (
	"hold_id" uuid NOT NULL,
	"agent" text NOT NULL,
	"placed_at" timestamp (3) with time zone NOT NULL,
	"total_ms" bigint,
	"overdue" boolean NOT NULL,
	"findings" text[] NOT NULL,
	CONSTRAINT "hold_report_agents_hold_id_agent_pk" PRIMARY KEY("hold_id","agent")
);
--> statement-breakpoint
CREATE TABLE "hold_reports" (
	"hold_id" uuid PRIMARY KEY NOT NULL,
	"report" json NOT NULL,
	"outcome" text NOT NULL,
	"overdue" boolean NOT NULL,
	"agents" text[] NOT NULL,
	"findings" text[] NOT NULL,
	"runs" integer NOT NULL,
	"total_ms" bigint,
	"budget_ms" bigint NOT NULL,
	"work_lost_ms" bigint NOT NULL,
	"drawn_at" timestamp (3) with time zone NOT NULL,
	"due_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "holds" (
	"id" uuid PRIMARY KEY NOT NULL,
	"scope" jsonb NOT NULL,
	"reason" text,
	"source" text NOT NULL,
	"placed_by" jsonb NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"ends_at" timestamp (3) with time zone,
	"runs_per_second" double precision,
	"ramp_due_at" timestamp (3) with time zone,
	"ramped_by" jsonb,
	"released_at" timestamp (3) with time zone,
	"released_by" jsonb,
	"synced" boolean NOT NULL
);
--> statement-breakpoint
CREATE TABLE "kills" (
	"id" uuid PRIMARY KEY NOT NULL,
	"run_ids" uuid[] NOT NULL,
	"runs" integer NOT NULL,
	"agents" text[] NOT NULL,
	"reason" text NOT NULL,
	"source" text NOT NULL,
	"killed_by" jsonb NOT NULL,
	"hold_id" uuid,
	"work_lost_ms" bigint NOT NULL,
	"unknown_effects" integer NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "leases" (
	"id" text PRIMARY KEY NOT NULL,
	"run_id" uuid NOT NULL,
	"agent" text NOT NULL,
	"name" text NOT NULL,
	"status" text NOT NULL,
	"on_pause" text NOT NULL,
	"given_up" boolean DEFAULT false NOT NULL,
	"ttl_ms" bigint NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL,
	"due_at" timestamp (3) with time zone,
	"task" jsonb
);
--> statement-breakpoint
CREATE TABLE "messages" (
	"id" uuid PRIMARY KEY NOT NULL,
	"run_id" uuid NOT NULL,
	"number" integer NOT NULL,
	"sent_by" jsonb NOT NULL,
	"sent_at" timestamp (3) with time zone NOT NULL,
	"received_at" timestamp (3) with time zone,
	"received_step" integer,
	"skipped_at" timestamp (3) with time zone,
	CONSTRAINT "messages_in_order" UNIQUE("run_id","number")
);
--> statement-breakpoint
CREATE TABLE "nudges" (
	"id" bigint PRIMARY KEY GENERATED BY DEFAULT AS IDENTITY (sequence name "nudges_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"run_id" uuid NOT NULL
);
--> statement-breakpoint
CREATE TABLE "operations" (
	"id" uuid PRIMARY KEY NOT NULL,
	"run_id" uuid NOT NULL,
	"agent" text NOT NULL,
	"generation" integer NOT NULL,
	"step" integer NOT NULL,
	"key" text NOT NULL,
	"kind" text NOT NULL,
	"label" text,
	"status" text NOT NULL,
	"settled_order" integer,
	"idempotent" boolean NOT NULL,
	"reconcilable" boolean NOT NULL,
	"not_performed" boolean NOT NULL,
	"attempts" integer NOT NULL,
	"epoch" integer NOT NULL,
	"open_epochs" integer[] NOT NULL,
	"reconcile_at" timestamp (3) with time zone,
	"due_clock_ms" bigint,
	"child_id" uuid,
	"note" text,
	"leaked" boolean NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"started_at" timestamp (3) with time zone,
	"ended_at" timestamp (3) with time zone,
	"duration_ms" bigint,
	CONSTRAINT "operations_journalled_is_settled" CHECK (settled_order is null or status in ('succeeded', 'failed', 'rejected'))
);
--> statement-breakpoint
CREATE TABLE "pauses" (
	"id" uuid PRIMARY KEY NOT NULL,
	"run_id" uuid NOT NULL,
	"agent" text NOT NULL,
	"cause" text NOT NULL,
	"hold_id" uuid,
	"budget" jsonb NOT NULL,
	"overrun" text NOT NULL,
	"idle" boolean NOT NULL,
	"worker_id" uuid,
	"version" integer,
	"waiting_on" text,
	"drain_waited_on" text,
	"step" integer,
	"requested_at" timestamp (3) with time zone NOT NULL,
	"signalled_at" timestamp (3) with time zone,
	"drained_at" timestamp (3) with time zone,
	"stopped_at" timestamp (3) with time zone,
	"overdue_at" timestamp (3) with time zone,
	"outcome" text,
	"drained_effects" integer NOT NULL,
	"aborted_calls" integer NOT NULL,
	"aborted_call_ms" bigint NOT NULL,
	"work_lost_ms" bigint NOT NULL,
	"released_at" timestamp (3) with time zone,
	"resume_worker_id" uuid,
	"resume_started_at" timestamp (3) with time zone,
	"resume_ended_at" timestamp (3) with time zone,
	"resume_outcome" text,
	"resume_failure" text,
	"replay_owed" boolean DEFAULT false NOT NULL,
	"forecast" jsonb,
	CONSTRAINT "pauses_released_after_stop" CHECK (released_at is null or stopped_at is not null)
);
--> statement-breakpoint
CREATE TABLE "payloads" (
	"run_id" uuid NOT NULL,
	"name" text NOT NULL,
	"encoding" smallint NOT NULL,
	"base" text,
	"deflated" boolean DEFAULT false NOT NULL,
	"content" "bytea" NOT NULL,
	"sha256" "bytea" NOT NULL,
	CONSTRAINT "payloads_run_id_name_pk" PRIMARY KEY("run_id","name")
);
--> statement-breakpoint
CREATE TABLE "restore_checks" (
	"id" uuid PRIMARY KEY NOT NULL,
	"drill_id" uuid NOT NULL,
	"run_id" uuid NOT NULL,
	"worker_id" uuid,
	"connection_id" uuid,
	"code" jsonb,
	"result" text,
	"message" text,
	"answered_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "review_actions" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"hold_id" uuid NOT NULL,
	"text" text NOT NULL,
	"version" integer DEFAULT 1 NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"created_by" jsonb NOT NULL,
	"edited_by" jsonb,
	"owner" text,
	"link" text,
	"done_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "review_checks" (
	"drill_id" uuid PRIMARY KEY NOT NULL,
	"hold_id" uuid NOT NULL
);
--> statement-breakpoint
CREATE TABLE "review_notes" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"hold_id" uuid NOT NULL,
	"text" text NOT NULL,
	"version" integer DEFAULT 1 NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"created_by" jsonb NOT NULL,
	"edited_by" jsonb,
	"at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "reviews" (
	"hold_id" uuid PRIMARY KEY NOT NULL,
	"opened_at" timestamp (3) with time zone NOT NULL,
	"opened_by" jsonb NOT NULL,
	"closed_at" timestamp (3) with time zone,
	"closed_by" jsonb,
	"closed_with" text[],
	"summary" text DEFAULT '' NOT NULL,
	"summary_version" integer DEFAULT 0 NOT NULL,
	"summary_edited_by" jsonb,
	CONSTRAINT "reviews_closed_by_someone" CHECK ((closed_at is null) = (closed_by is null))
);
--> statement-breakpoint
CREATE TABLE "runs" (
	"id" uuid PRIMARY KEY NOT NULL,
	"agent" text NOT NULL,
	"labels" jsonb NOT NULL,
	"is_drill" boolean NOT NULL,
	"parent_id" uuid,
	"ancestor_ids" uuid[] NOT NULL,
	"ancestor_agents" text[] NOT NULL,
	"has_children" boolean NOT NULL,
	"started_by" jsonb NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"finished_at" timestamp (3) with time zone,
	"erased_at" timestamp (3) with time zone,
	"status" text NOT NULL,
	"blockers" jsonb NOT NULL,
	"ready_at" timestamp (3) with time zone,
	"review_at" timestamp (3) with time zone,
	"worker_id" uuid,
	"avoid_worker_id" uuid,
	"epoch" integer NOT NULL,
	"seq" bigint NOT NULL,
	"aborted_epoch" integer,
	"parked" boolean NOT NULL,
	"wake_at" timestamp (3) with time zone,
	"step" integer NOT NULL,
	"generation" integer NOT NULL,
	"journal_length" integer NOT NULL,
	"journal_effects" integer NOT NULL,
	"journal_bytes" bigint NOT NULL,
	"checkpoint_number" integer NOT NULL,
	"checkpoint_count" integer NOT NULL,
	"version" integer,
	"state_bytes" integer NOT NULL,
	"chain_links" integer DEFAULT 0 NOT NULL,
	"chain_bytes" integer DEFAULT 0 NOT NULL,
	"last_checkpoint_at" timestamp (3) with time zone,
	"failures" integer NOT NULL,
	"error" jsonb,
	"save_error" text,
	"hold_ids" uuid[] NOT NULL,
	"released_hold_ids" uuid[] NOT NULL,
	"advance_until" timestamp (3) with time zone,
	"pause_id" uuid,
	"awaiting_proof" boolean NOT NULL,
	"resume_deadline" timestamp (3) with time zone,
	"clock_stopped_at" timestamp (3) with time zone,
	"clock_lost_ms" bigint NOT NULL,
	"working_since" timestamp (3) with time zone,
	"longest_gap_ms" bigint NOT NULL,
	"in_flight" jsonb NOT NULL,
	"waiting_for" text,
	"held_effects" integer NOT NULL,
	"progress" jsonb,
	"message_count" integer NOT NULL,
	"has_leases" boolean NOT NULL,
	"leaks" integer NOT NULL,
	CONSTRAINT "runs_owned_only_while_active" CHECK (worker_id is null or status in ('running', 'pausing', 'resuming')),
	CONSTRAINT "runs_paused_is_quiet" CHECK (status <> 'paused' or (in_flight = '[]' and blockers = '[]')),
	CONSTRAINT "runs_finished_is_final" CHECK ((finished_at is not null) = (status in ('completed', 'failed', 'killed'))),
	CONSTRAINT "runs_ready_is_unowned" CHECK (ready_at is null or (worker_id is null and finished_at is null))
);
--> statement-breakpoint
CREATE TABLE "stray_writes" (
	"id" uuid PRIMARY KEY NOT NULL,
	"run_id" uuid NOT NULL,
	"agent" text NOT NULL,
	"pause_id" uuid,
	"kind" text NOT NULL,
	"leaked" boolean NOT NULL,
	"operation_id" uuid,
	"description" text NOT NULL,
	"reported_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "invitations" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"email" text NOT NULL,
	"role" text NOT NULL,
	"token_hash" text NOT NULL,
	"created_by" jsonb NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "invitations_email_unique" UNIQUE("email"),
	CONSTRAINT "invitations_token_hash_unique" UNIQUE("token_hash"),
	CONSTRAINT "invitations_role" CHECK (role in ('viewer', 'operator', 'admin'))
);
--> statement-breakpoint
CREATE TABLE "password_links" (
	"user_id" text PRIMARY KEY NOT NULL,
	"token_hash" text NOT NULL,
	"created_by" jsonb NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "password_links_token_hash_unique" UNIQUE("token_hash")
);
--> statement-breakpoint
CREATE TABLE "removed_members" (
	"email" text PRIMARY KEY NOT NULL
);
--> statement-breakpoint
CREATE TABLE "sign_in_attempts" (
	"key" text PRIMARY KEY NOT NULL,
	"count" integer NOT NULL,
	"resets_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tokens" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"name" text NOT NULL,
	"role" text NOT NULL,
	"secret_hash" text NOT NULL,
	"agents" text[],
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"created_by" jsonb NOT NULL,
	"revoked_at" timestamp with time zone,
	"revoked_by" jsonb,
	CONSTRAINT "tokens_secret_hash_unique" UNIQUE("secret_hash"),
	CONSTRAINT "tokens_role" CHECK ("tokens"."role" in ('viewer', 'operator', 'admin', 'worker')),
	CONSTRAINT "tokens_workers_have_agents" CHECK (("tokens"."role" = 'worker') = ("tokens"."agents" is not null)),
	CONSTRAINT "tokens_revoked_by_someone" CHECK (("tokens"."revoked_at" is null) = ("tokens"."revoked_by" is null))
);
--> statement-breakpoint
CREATE TABLE "trust_cursor" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"event_id" bigint NOT NULL,
	CONSTRAINT "trust_cursor_single" CHECK (id)
);
--> statement-breakpoint
CREATE TABLE "trust_days" (
	"agent" text NOT NULL,
	"day" text NOT NULL,
	"clean_resumes" integer NOT NULL,
	"tally" jsonb NOT NULL,
	CONSTRAINT "trust_days_agent_day_pk" PRIMARY KEY("agent","day")
);
--> statement-breakpoint
CREATE TABLE "worker_signals" (
	"id" bigint PRIMARY KEY GENERATED BY DEFAULT AS IDENTITY (sequence name "worker_signals_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"worker_id" uuid NOT NULL,
	"messages" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "workers" (
	"id" uuid PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"build" text,
	"concurrency" integer NOT NULL,
	"agents" jsonb NOT NULL,
	"status" text NOT NULL,
	"accepting" boolean NOT NULL,
	"draining" boolean NOT NULL,
	"connection_id" uuid NOT NULL,
	"attempt" integer DEFAULT 0 NOT NULL,
	"actor_id" text NOT NULL,
	"first_seen_at" timestamp (3) with time zone NOT NULL,
	"last_seen_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
ALTER TABLE "accounts" ADD CONSTRAINT "accounts_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "hold_report_agents" ADD CONSTRAINT "hold_report_agents_hold_id_hold_reports_hold_id_fk" FOREIGN KEY ("hold_id") REFERENCES "public"."hold_reports"("hold_id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "review_actions" ADD CONSTRAINT "review_actions_hold_id_reviews_hold_id_fk" FOREIGN KEY ("hold_id") REFERENCES "public"."reviews"("hold_id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "review_checks" ADD CONSTRAINT "review_checks_hold_id_reviews_hold_id_fk" FOREIGN KEY ("hold_id") REFERENCES "public"."reviews"("hold_id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "review_notes" ADD CONSTRAINT "review_notes_hold_id_reviews_hold_id_fk" FOREIGN KEY ("hold_id") REFERENCES "public"."reviews"("hold_id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "password_links" ADD CONSTRAINT "password_links_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "alert_deliveries_newest" ON "alert_deliveries" USING btree ("created_at","id");--> statement-breakpoint
CREATE INDEX "alert_deliveries_by_alert" ON "alert_deliveries" USING btree ("alert_id");--> statement-breakpoint
CREATE INDEX "alert_deliveries_due" ON "alert_deliveries" USING btree ("due_at") WHERE due_at is not null;--> statement-breakpoint
CREATE INDEX "alert_marks_oldest" ON "alert_marks" USING btree ("marked_at");--> statement-breakpoint
CREATE INDEX "alerts_newest" ON "alerts" USING btree ("created_at","id");--> statement-breakpoint
CREATE INDEX "alerts_by_kind" ON "alerts" USING btree ("kind","raised_at");--> statement-breakpoint
CREATE UNIQUE INDEX "alerts_gathering" ON "alerts" USING btree ("kind") WHERE raised_at is null;--> statement-breakpoint
CREATE INDEX "audit_entries_by_action" ON "audit_entries" USING btree ((record ->> 'action'),"number");--> statement-breakpoint
CREATE INDEX "audit_entries_by_actor" ON "audit_entries" USING btree ((record -> 'actor' ->> 'id'),"number");--> statement-breakpoint
CREATE INDEX "audit_entries_by_subject" ON "audit_entries" USING btree (coalesce(record -> 'details' ->> 'runId', record -> 'details' ->> 'holdId', record -> 'details' ->> 'id'),"number");--> statement-breakpoint
CREATE INDEX "audit_entries_by_actor_and_action" ON "audit_entries" USING btree (((record -> 'actor' ->> 'id') || ' ' || (record ->> 'action')),"number");--> statement-breakpoint
CREATE INDEX "audit_entries_with_lists" ON "audit_entries" USING btree ("number") WHERE strpos(record::text, 'Ids":[') > 0;--> statement-breakpoint
CREATE INDEX "audit_entries_by_time" ON "audit_entries" USING btree ("at","number");--> statement-breakpoint
CREATE INDEX "accounts_user" ON "accounts" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "sessions_user" ON "sessions" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "verifications_identifier" ON "verifications" USING btree ("identifier");--> statement-breakpoint
CREATE INDEX "checkpoints_by_agent" ON "checkpoints" USING btree ("agent","created_at");--> statement-breakpoint
CREATE INDEX "commands_oldest" ON "commands" USING btree ("created_at");--> statement-breakpoint
CREATE INDEX "drills_newest" ON "drills" USING btree ("created_at","id");--> statement-breakpoint
CREATE INDEX "drills_by_agent" ON "drills" USING btree ("agent","created_at");--> statement-breakpoint
CREATE INDEX "drills_by_result" ON "drills" USING btree ("agent","status","kind","finished_at");--> statement-breakpoint
CREATE INDEX "drills_running" ON "drills" USING btree ("created_at") WHERE status = 'running';--> statement-breakpoint
CREATE INDEX "events_by_run" ON "events" USING btree ("run_id","id");--> statement-breakpoint
CREATE INDEX "events_by_hold" ON "events" USING btree ("hold_id","id") WHERE hold_id is not null;--> statement-breakpoint
CREATE INDEX "events_notable" ON "events" USING btree ("run_id","at") WHERE type in ('effect.unknown', 'resume.failed', 'run.advanced', 'run.blocked', 'run.coarse');--> statement-breakpoint
CREATE INDEX "failed_resumes_newest" ON "failed_resumes" USING btree ("created_at","id");--> statement-breakpoint
CREATE INDEX "failed_resumes_by_agent" ON "failed_resumes" USING btree ("agent","created_at");--> statement-breakpoint
CREATE INDEX "failed_resumes_by_run" ON "failed_resumes" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "failed_resumes_unresolved" ON "failed_resumes" USING btree ("agent") WHERE resolved_at is null;--> statement-breakpoint
CREATE INDEX "hold_members_by_run" ON "hold_members" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "hold_report_agents_timed" ON "hold_report_agents" USING btree ("agent","placed_at") WHERE total_ms is not null;--> statement-breakpoint
CREATE INDEX "hold_report_agents_with_findings" ON "hold_report_agents" USING btree ("placed_at") WHERE findings <> '{}';--> statement-breakpoint
CREATE INDEX "hold_reports_due" ON "hold_reports" USING btree ("due_at") WHERE due_at is not null;--> statement-breakpoint
CREATE INDEX "holds_newest" ON "holds" USING btree ("created_at","id");--> statement-breakpoint
CREATE INDEX "holds_standing" ON "holds" USING btree ("created_at") WHERE released_at is null;--> statement-breakpoint
CREATE INDEX "holds_unsynced" ON "holds" USING btree ("created_at") WHERE not synced;--> statement-breakpoint
CREATE INDEX "kills_newest" ON "kills" USING btree ("created_at","id");--> statement-breakpoint
CREATE INDEX "leases_by_run" ON "leases" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "leases_due" ON "leases" USING btree ("due_at") WHERE due_at is not null;--> statement-breakpoint
CREATE INDEX "operations_by_step" ON "operations" USING btree ("run_id","step");--> statement-breakpoint
CREATE INDEX "operations_open" ON "operations" USING btree ("run_id") WHERE status in ('held', 'in_flight', 'waiting', 'unknown');--> statement-breakpoint
CREATE INDEX "operations_finished_effects" ON "operations" USING btree ("agent","ended_at") WHERE kind = 'effect' and status = 'succeeded';--> statement-breakpoint
CREATE INDEX "pauses_by_run" ON "pauses" USING btree ("run_id","requested_at");--> statement-breakpoint
CREATE INDEX "pauses_by_agent" ON "pauses" USING btree ("agent","requested_at");--> statement-breakpoint
CREATE INDEX "pauses_failed_resumes" ON "pauses" USING btree ("agent","resume_ended_at") WHERE resume_outcome = 'failed';--> statement-breakpoint
CREATE INDEX "restore_checks_by_drill" ON "restore_checks" USING btree ("drill_id");--> statement-breakpoint
CREATE INDEX "review_actions_by_hold" ON "review_actions" USING btree ("hold_id");--> statement-breakpoint
CREATE INDEX "review_actions_open" ON "review_actions" USING btree ("created_at") WHERE done_at is null;--> statement-breakpoint
CREATE INDEX "review_checks_by_hold" ON "review_checks" USING btree ("hold_id");--> statement-breakpoint
CREATE INDEX "review_notes_by_hold" ON "review_notes" USING btree ("hold_id");--> statement-breakpoint
CREATE INDEX "reviews_open" ON "reviews" USING btree ("opened_at") WHERE closed_at is null;--> statement-breakpoint
CREATE INDEX "runs_newest" ON "runs" USING btree ("created_at","id");--> statement-breakpoint
CREATE INDEX "runs_by_agent" ON "runs" USING btree ("agent","created_at");--> statement-breakpoint
CREATE INDEX "runs_by_status" ON "runs" USING btree ("status","created_at");--> statement-breakpoint
CREATE INDEX "runs_unfinished" ON "runs" USING btree ("id") WHERE finished_at is null;--> statement-breakpoint
CREATE INDEX "runs_expiring" ON "runs" USING btree ("finished_at","id") WHERE finished_at is not null and parent_id is null;--> statement-breakpoint
CREATE INDEX "runs_ready" ON "runs" USING btree ("ready_at") WHERE ready_at is not null;--> statement-breakpoint
CREATE INDEX "runs_to_review" ON "runs" USING btree ("review_at") WHERE review_at is not null;--> statement-breakpoint
CREATE INDEX "runs_by_worker" ON "runs" USING btree ("worker_id") WHERE worker_id is not null;--> statement-breakpoint
CREATE INDEX "runs_by_ancestor" ON "runs" USING gin ("ancestor_ids") WHERE parent_id is not null;--> statement-breakpoint
CREATE INDEX "stray_writes_by_run" ON "stray_writes" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "stray_writes_by_agent" ON "stray_writes" USING btree ("agent","reported_at");--> statement-breakpoint
CREATE INDEX "trust_days_by_day" ON "trust_days" USING btree ("day");--> statement-breakpoint
CREATE INDEX "worker_signals_by_worker" ON "worker_signals" USING btree ("worker_id");--> statement-breakpoint
CREATE INDEX "workers_by_status" ON "workers" USING btree ("status");