import { Download } from "lucide-react";
import { buttonStyle } from "./button-style";

export function CsvLink({ href, name }: { href: string; name: string }) {
  return (
    <a href={href} download={`${name}.csv`} className={buttonStyle()}>
      <Download aria-hidden />
      Export CSV
    </a>
  );
}
