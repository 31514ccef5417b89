import { requireCaller } from "@/app/_server/caller";
import { Onboarding } from "@/components/onboarding/onboarding";

export const metadata = { title: "Connect an agent" };

export default async function ConnectPage() {
  return <Onboarding publicUrl={(await requireCaller()).publicUrl} />;
}
