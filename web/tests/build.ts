// Builds trellis once for all the browser tests, with the UI as its source now stands.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const web = resolve(import.meta.dirname, "..");

function build(folder: string): string {
  const options = { cwd: web, stdio: "inherit", env: { ...process.env, NODE_ENV: "production" } } as const;
  const [ui, overlay, binary] = [join(folder, "ui"), join(folder, "overlay.json"), join(folder, "trellis")];
  execFileSync("npx", ["vite", "build", "--logLevel", "error", "--outDir", ui], options);
  // An overlay embeds these files and leaves the committed ones alone.
  const files = readdirSync(ui, { recursive: true, encoding: "utf8" }).filter((name) =>
    statSync(join(ui, name)).isFile(),
  );
  const replaced = Object.fromEntries(files.map((name) => [join(web, "dist", name), join(ui, name)]));
  writeFileSync(overlay, JSON.stringify({ Replace: replaced }));
  execFileSync("go", ["build", "-overlay", overlay, "-o", binary, "../cmd/trellis"], options);
  return binary;
}

export default function setUp() {
  const folder = mkdtempSync(join(tmpdir(), "trellis-ui-"));
  process.env.TRELLIS_TEST_BINARY ??= build(folder);
  return () => rmSync(folder, { recursive: true });
}
