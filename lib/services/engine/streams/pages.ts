import { sql } from "drizzle-orm";
import { epochMs, jsonParameter, jsonRows, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { runs, streamParts } from "@/db/schema";
import type { RunRecord } from "@/lib/domain/engine/model/records";
import type { StreamPartRecord, StreamRecord } from "@/lib/domain/engine/model/streams";

const PARTS_IN_PAGE = 200;
const BYTES_IN_PAGE = 256 * 1024;

export type Part = Omit<StreamPartRecord, "runId" | "step">;

export interface StreamPage {
  /** Which of the positions it is for, from 0. */
  place: number;
  /** Null if retention has deleted the run. */
  run:
    | (Pick<RunRecord, "id" | "agent" | "startedBy" | "erasedAt" | "finishedAt" | "status" | "error"> & {
        stream: StreamRecord;
      })
    | null;
  parts: Part[];
}

interface Position {
  runId: string;
  from: number;
}

/**
 * One query for any number of readers, and one more for each that has come to a chunk larger than a page. Those for
 * which there is nothing new get no page.
 */
export async function* readPages(executor: Executor, positions: Position[]): AsyncGenerator<StreamPage> {
  for (const page of await queryPages(executor, positions)) {
    const { place, parts } = page;
    if (!parts.some(({ isLeftOut }) => isLeftOut)) yield page;
    else for (const alone of await queryPages(executor, positions.slice(place, place + 1))) yield { ...alone, place };
  }
}

type SharedPage = Omit<StreamPage, "parts"> & { parts: (Part & { isLeftOut: boolean | null })[] };

function queryPages(executor: Executor, positions: Position[]): Promise<SharedPage[]> {
  const isLeftOut = positions.length > 1 ? sql.raw(`octet_length(content) > ${BYTES_IN_PAGE}`) : sql`false`;
  const parts = jsonRows(sql`
    select last_offset as "lastOffset", count, type, operation, ${isLeftOut} as "isLeftOut",
      case when not (${isLeftOut}) then content end as content
    from (
      select *, sum(coalesce(octet_length(content), 0)) over (order by last_offset rows unbounded preceding exclude current row) as bytes_before
      from (
        select * from ${streamParts} where run_id = run.id and last_offset >= reader.first
        order by last_offset limit ${sql.raw(`${PARTS_IN_PAGE}`)}) next) sized
    where coalesce(bytes_before, 0) < ${sql.raw(`${BYTES_IN_PAGE}`)} order by last_offset`);
  return readJson(
    executor,
    jsonRows<SharedPage>(sql`
      select place - 1 as place, to_json(run) as run, ${parts} as parts
      from rows from (json_to_recordset(${jsonParameter(positions)}) as ("runId" uuid, "from" int))
          with ordinality as reader(run_id, first, place)
        left join lateral (
          select id, agent, started_by as "startedBy", status, error, stream,
            ${epochMs(runs.erasedAt)} as "erasedAt", ${epochMs(runs.finishedAt)} as "finishedAt"
          from ${runs} where id = reader.run_id offset 0) run on true
      where run.id is null or (run.stream ->> 'length')::int > reader.first`),
  );
}
