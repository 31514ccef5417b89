import { Command } from "commander";

export const resetPasswordCommand = new Command("reset-password")
  .description("print a one-time link at which a member chooses a new password")
  .argument("<email>", "the member's email address")
  .action(async (email: string) => {
    const { runAsAdmin } = await import("./reach");
    const { createPasswordLink: service } = await import("@/lib/services/team/password-reset");
    const { answer } = await runAsAdmin({ service, method: "POST", path: "/password-links", input: { email } });
    console.log(`Give this link to ${answer.email}. It works once, within an hour:\n${answer.url}`);
  });
