import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

const server = process.env.TRELLIS_URL ?? "http://127.0.0.1:7420";

export default defineConfig({
  plugins: [react()],
  // The content security policy allows no data: URLs, so nothing is inlined.
  build: {
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 700,
    license: { fileName: "assets/licenses.txt" },
  },
  server: { proxy: { "/v1": server, "/auth": server } },
  test: {
    include: ["src/**/*.test.ts", "tests/**/*.test.ts"],
    fileParallelism: false,
    globalSetup: "tests/build.ts",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000 } },
  },
});
