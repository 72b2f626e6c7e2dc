import { execFileSync } from "node:child_process";
import { chromium, type Browser, type Page } from "playwright-core";
import { test as base, expect } from "vitest";
import { password, startServer, type Server } from "./server";

export const wide = { width: 1360, height: 860 };
export const narrow = { width: 390, height: 800 };

/** Opens a path in a browser of its own, signed in as a user, with the admin token (by default), or not (null). */
type Open = (path: string, user?: { email: string } | null) => Promise<Page>;

interface Fixtures {
  browser: Browser;
  plugins: string[];
  server: Server;
  open: Open;
}

/** Each test has a server of its own, and fails if a page throws, breaks its policy or calls another host. */
export const test = base.extend<Fixtures>({
  browser: [
    // eslint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern
    async ({}, provide) => {
      const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
      const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
      await provide(browser);
      await browser.close();
    },
    { scope: "file" },
  ],
  plugins: [],
  server: async ({ plugins }, provide) => {
    const server = await startServer(plugins);
    await provide(server);
    await server.stop();
  },
  open: async ({ browser, server }, provide) => {
    const faults: string[] = [];
    await provide(async (path, user) => {
      const page = await browser.newPage({
        baseURL: server.url,
        viewport: wide,
        locale: "en-GB",
        reducedMotion: "reduce",
      });
      page.setDefaultTimeout(20_000);
      page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
      page.on(
        "console",
        (message) => message.text().includes("Content Security Policy") && faults.push(message.text()),
      );
      page.on("request", (request) => new URL(request.url()).origin !== server.url && faults.push(request.url()));
      if (user)
        await page.request.post("/auth/sign-in", { data: { email: user.email, password }, failOnStatusCode: true });
      if (user === undefined)
        await page.request.post("/auth/token", { data: { token: server.token }, failOnStatusCode: true });
      await page.goto(path);
      return page;
    });
    for (const context of browser.contexts()) await context.close();
    expect(faults).toEqual([]);
  },
});

/** If SCREENSHOTS names a folder, saves the page there: wide and narrow, light and dark. */
export async function screenshot(page: Page, name: string) {
  if (!process.env.SCREENSHOTS) return;
  const before = page.viewportSize() ?? wide;
  for (const [size, viewport] of Object.entries({ wide, narrow })) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${size}-${colorScheme}.png` });
    }
  }
  await page.setViewportSize(before);
}
