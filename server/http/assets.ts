import { readdir, readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { extname, join, sep } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";

const contentTypes: Record<string, string> = {
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
};

/** Answers the request and gives true, if it is for a script or a style sheet and the browser accepts gzip. */
export type SendAsset = (request: IncomingMessage, response: ServerResponse) => boolean;

/**
 * Compresses the dashboard's scripts and style sheets once, at start. Next would compress each file again for each
 * browser, on the same thread that commits pauses.
 */
export async function loadAssets(staticFolder: string): Promise<SendAsset> {
  const assets = new Map<string, { contentType: string; body: Buffer }>();
  for (const file of await readdir(staticFolder, { recursive: true })) {
    const contentType = contentTypes[extname(file)];
    if (!contentType) continue;
    const body = await promisify(gzip)(await readFile(join(staticFolder, file)));
    assets.set(`/_next/static/${file.replaceAll(sep, "/")}`, { contentType, body });
  }
  return ({ method, url = "", headers }, response) => {
    const asset = assets.get(url);
    const takesGzip = headers["accept-encoding"]?.split(",").some((encoding) => encoding.trim() === "gzip");
    if (!asset || method !== "GET" || !takesGzip) return false;
    response.writeHead(200, {
      "content-type": asset.contentType,
      "content-length": asset.body.length,
      "content-encoding": "gzip",
      // A file's name changes with its contents.
      "cache-control": "public, max-age=31536000, immutable",
      vary: "Accept-Encoding",
    });
    response.end(asset.body);
    return true;
  };
}
