import { Fact } from "@/components/shared/ui/facts";
import { Duration, Elapsed, Time } from "@/components/shared/ui/time";

export function SpanFacts({ start, end }: { start: number; end: number | null }) {
  return (
    <>
      <Fact label="Began">
        <Time at={start} />
      </Fact>
      <Fact label={end === null ? "So far" : "Lasted"}>
        {end === null ? <Elapsed since={start} precise /> : <Duration ms={end - start} />}
      </Fact>
    </>
  );
}
