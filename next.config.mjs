/** @type {import("next").NextConfig} */
export default {
  output: "export",
  devIndicators: false,
  // CI runs the type checker; repeating it here would only slow the first `npm start`.
  typescript: { ignoreBuildErrors: true },
  experimental: {
    // Over HTTP/1.1 a browser fetches six files at a time, and each further six cost a round trip.
    turbopackChunking: {
      minChunkSize: 200_000,
      maxMergeChunkSize: 600_000,
      maxChunkSize: 600_000,
      maxChunkCountPerGroup: 2,
      // A view that is opened later then fetches only the parts that the tab lacks.
      generateComponentChunks: true,
    },
  },
  turbopack: { root: import.meta.dirname },
};
