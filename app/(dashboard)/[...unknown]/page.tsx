import { notFound } from "next/navigation";

/** So that a wrong address is answered inside the shell, with Pause all in reach. */
export default function UnknownPage() {
  notFound();
}
