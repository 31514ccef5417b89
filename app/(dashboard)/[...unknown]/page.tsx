import { notFound } from "next/navigation";

/** Catches every unknown address, so that "not found" is shown inside the shell, where Pause all is available. */
export default function UnknownPage() {
  notFound();
}
