"use client";

import { CountsLine } from "@/components/engine/status/status-counts";
import { Badge } from "@/components/shared/ui/badge";
import { ProjectLink, underlined } from "@/components/shared/ui/link";
import type { ProjectSummary } from "@/lib/contract/access/projects";
import { plural } from "@/lib/domain/shared/format";

export function ProjectList({ projects }: { projects: ProjectSummary[] }) {
  return (
    <ul aria-label="Projects" className="divide-y">
      {projects.map((project) => (
        <ProjectRow key={project.name} project={project} />
      ))}
    </ul>
  );
}

function ProjectRow({ project }: { project: ProjectSummary }) {
  const { name, role, counts, attachedRuns, pausedInDoubt, needsAttention, standingHolds, workers } = project;
  const link = `leading-6 ${underlined}`;
  return (
    <li className="grid items-center gap-x-6 gap-y-1 px-4 py-2.5 md:grid-cols-[14rem_minmax(0,1fr)_auto]">
      <div className="wrap-anywhere min-w-0">
        <ProjectLink project={name} className={`font-medium ${link}`}>
          {name}
        </ProjectLink>
        <p className="text-ink-soft text-xs first-letter:uppercase">
          {role} · {plural(workers, "worker")} connected
        </p>
      </div>
      <CountsLine
        counts={counts}
        inDoubt={pausedInDoubt}
        repeating={project.repeatingRuns}
        attached={attachedRuns?.paused}
        className="whitespace-normal!"
      />
      <div className="flex flex-wrap items-center gap-x-3 empty:hidden">
        {needsAttention > 0 && <Badge tone="bad">{plural(needsAttention, "needs", "need")} attention</Badge>}
        {standingHolds > 0 && (
          <ProjectLink project={name} href="/holds" className={link}>
            {plural(standingHolds, "standing hold")}
          </ProjectLink>
        )}
      </div>
    </li>
  );
}
