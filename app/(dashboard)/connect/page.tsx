import { Onboarding } from "@/components/shell/onboarding/onboarding";
import { requireCaller } from "@/lib/actions/shared/caller";

export const metadata = { title: "Connect an agent" };

export default async function ConnectPage() {
  return <Onboarding publicUrl={(await requireCaller()).publicUrl} />;
}
