/** Reads and replaces a file that belongs to the user and to another program. */
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve } from "node:path";

/** A fault in a file's contents. Its message continues a sentence that names the file. */
export class UnreadableFile extends Error {}

export interface TextFile {
  /** Without a byte order mark. */
  text: string;
  byteOrderMark: string;
}

/** Gives `undefined` if there is no such file. */
export function readTextFile(path: string): TextFile | undefined {
  if (!existsSync(path)) return undefined;
  if (!statSync(path).isFile()) throw new UnreadableFile("it is not a file");
  const bytes = readFileSync(path);
  const text = bytes.toString();
  if (!bytes.equals(Buffer.from(text)) || text.includes("\0")) throw new UnreadableFile("it is not UTF-8 text");
  const byteOrderMark = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  return { text: text.slice(byteOrderMark.length), byteOrderMark };
}

/** Where a path leads. A link's target need not exist yet. */
function followLinks(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? followLinks(resolve(realpathSync(dirname(path)), readlinkSync(path))) : path;
}

/** Replaces the file in one step, so that its program never reads half of it. Links, the mode and the owner stay. */
export function writeTextFile(path: string, { text, byteOrderMark }: TextFile): void {
  const target = followLinks(path);
  const old = statSync(target, { throwIfNoEntry: false });
  // A rename would replace even a file that its owner has made read-only.
  if (old) accessSync(target, constants.W_OK);
  mkdirSync(dirname(target), { recursive: true });
  const draft = `${target}.pausepoint-${process.pid}`;
  try {
    writeFileSync(draft, byteOrderMark + text, { mode: old?.mode, flush: true });
    if (old) {
      chownSync(draft, old.uid, old.gid);
      chmodSync(draft, old.mode);
    }
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}
