import { useSelection } from "@/components/engine/run/shared/use-selection";
import { Button } from "@/components/shared/ui/button";
import { Input } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";

export function GoToStep({ firstStep }: { firstStep: number }) {
  const { find } = useSelection();
  const goTo = (step: number) =>
    void find({ step }, step < firstStep ? `Step ${step} has been trimmed.` : `This run has no step ${step}.`);
  return (
    <Form draft={null} className="flex items-center gap-1" onSubmit={(field) => goTo(Number(field("step")))}>
      <Input
        name="step"
        type="number"
        min={0}
        required
        aria-label="Step number"
        placeholder="Step"
        className="h-7! w-24 text-xs"
      />
      <Button type="submit" variant="ghost" size="sm">
        Go
      </Button>
    </Form>
  );
}
