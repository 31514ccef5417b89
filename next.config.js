/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  devIndicators: false,
  allowedDevOrigins: ["127.0.0.1"],
  // A project's pages are the same pages under a prefix. The server tells them which project it is.
  // The project's segment has no name, because Next would add a named one to the page's query.
  rewrites: async () => ({ beforeFiles: [{ source: "/p/([^/]+)/:path*", destination: "/:path*" }] }),
  experimental: {
    // As much as the HTTP API takes. The default, 1 MB, is less than a run's input may be.
    serverActions: { bodySizeLimit: "9mb" },
    // Writing the cache takes a good part of a build, and CI never builds twice in one folder.
    turbopackFileSystemCacheForBuild: !process.env.CI,
  },
  // `npm run typecheck` does this, and faster.
  typescript: { ignoreBuildErrors: true },
};
