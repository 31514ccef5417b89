import type { ReactNode } from "react";
import { Logo } from "@/components/shared/ui/logo";
import { Card } from "@/components/shared/ui/section";

export function AuthFrame({ title, children }: { title: string; children: ReactNode }) {
  return (
    <main className="mx-auto flex min-h-dvh max-w-sm flex-col justify-center gap-6 px-4 pt-8 pb-[16vh]">
      <p className="flex items-center justify-center gap-2 font-semibold text-base tracking-tight">
        <Logo />
        Pausepoint
      </p>
      <Card className="p-6">
        <h1 className="mb-4 font-semibold text-lg tracking-tight">{title}</h1>
        {children}
      </Card>
    </main>
  );
}
