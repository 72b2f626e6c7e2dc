import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Schemas } from "../src/api/client";

export const password = "a long enough password";

export type Server = Awaited<ReturnType<typeof startServer>>;

async function serve(flags: string[], address: string) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("TRELLIS_")));
  const child = spawn(process.env.TRELLIS_TEST_BINARY ?? "", ["serve", "--listen", address, ...flags], {
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "close");

  let log = "";
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stderr).on("line", (line) => {
      log += `${line}\n`;
      if (line.includes('"msg":"listening"')) resolve((JSON.parse(line) as { url: string }).url);
    });
    exited.then(() => reject(new Error(`trellis stopped:\n${log}`)), reject);
  });
  async function stop() {
    child.kill();
    await exited;
  }
  return { url, log, stop };
}

/** Starts trellis on a loopback port and an empty SQLite database, with these of examples/plugins. */
export async function startServer(plugins: string[]) {
  const folder = mkdtempSync(join(tmpdir(), "trellis-test-"));
  const flags = ["--json", "--data", join(folder, "data")];
  for (const name of plugins) {
    execFileSync("go", ["build", "-o", join(folder, "plugins", name), `../examples/plugins/${name}`]);
  }
  if (plugins.length) flags.push("--plugins", join(folder, "plugins"));
  let running = await serve(flags, "127.0.0.1:0");
  const { url, log } = running;
  const token = readFileSync(join(folder, "data", "token"), "utf8").trim();

  /** Calls the API as an admin. A body that is text is sent as it is. */
  async function call<Reply = unknown>(method: string, path: string, body?: unknown): Promise<Reply> {
    const reply = await fetch(url + path, {
      method,
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`${method} ${path}: ${text}`);
    return JSON.parse(text || "null") as Reply;
  }

  return {
    url,
    token,
    folder,
    signInLink: /"link":"([^"]+)"/.exec(log)?.[1] ?? "",
    call,
    publish: (key: string, file: string) => call<Schemas["Workflow"]>("PUT", `/v1/workflows/${key}`, file),
    start: (key: string, request: Schemas["StartRequest"] | string = {}) =>
      call<Schemas["Execution"]>("POST", `/v1/workflows/${key}/executions`, request),
    /** Adds NAME@example.com, in lower case, with the tests' password. */
    addUser: (name: string, role: Schemas["User"]["role"]) =>
      call<Schemas["User"]>("POST", "/v1/users", { name, role, password, email: `${name.toLowerCase()}@example.com` }),
    /** Stops it for as long as the function takes, and starts it again where it was. */
    async whileDown(meanwhile: () => Promise<unknown>) {
      await running.stop();
      await meanwhile();
      running = await serve(flags, new URL(url).host);
    },
    async stop() {
      await running.stop();
      rmSync(folder, { recursive: true });
    },
  };
}
