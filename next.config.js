/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  devIndicators: false,
  allowedDevOrigins: ["127.0.0.1"],
  // `npm run typecheck` does this, and faster.
  typescript: { ignoreBuildErrors: true },
};
