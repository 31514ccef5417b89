import { asCall, asEffect, currentCall, currentEffect, defineAgent, isPause } from "pausepoint/sdk";
import type { Receiver } from "../receiver/client.ts";
import { askModel, models, scripted } from "../support/stand-in.ts";

/** A batch job that was written without Pausepoint in mind. Only its three clients are wrapped. */
export const reminders = (receiver: Receiver) => {
  const readOverdue = asCall("Read the overdue invoices", (count: number) =>
    Array.from({ length: count }, (_, index) => `INV-${101 + index}`),
  );
  const draft = asCall(
    "Draft the reminder",
    (invoice: string, pace: number) => {
      const prompt = `Write a polite reminder for ${invoice}.`;
      const script = { prompt, reply: `${invoice} is overdue.`, ms: scripted(invoice, 1200, 3000) * pace };
      return askModel(script, currentCall()?.signal);
    },
    { model: models.small, usage: ({ usage }) => usage },
  );
  const mail = asEffect(
    "Mail the reminder",
    (letter: { invoice: string; text: string }, { runId, pace }: { runId: string; pace: number }) => {
      const requestId = currentEffect()?.idempotencyKey;
      const delayMs = scripted(letter.text, 300, 900) * pace;
      return receiver.post({ account: "mail", ref: letter.invoice, runId, body: letter, requestId, delayMs });
    },
    { identity: (letter) => letter, reconcile: ({ idempotencyKey }) => receiver.reconcile(idempotencyKey) },
  );

  return defineAgent({
    name: "reminders",
    drill: { input: { invoices: 4, pace: 0.5 } },

    async run({ invoices, pace = 1 }: { invoices: number; pace?: number }, { runId, progress }) {
      const failed: string[] = [];
      for (const [done, invoice] of (await readOverdue(invoices)).entries()) {
        progress({ done, total: invoices, note: `Reminding ${invoice}` });
        try {
          await mail({ invoice, text: (await draft(invoice, pace)).text }, { runId, pace });
        } catch (error) {
          if (isPause(error)) throw error;
          failed.push(invoice);
        }
      }
      return { reminded: invoices - failed.length, failed };
    },
  });
};
