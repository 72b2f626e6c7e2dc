import { expect } from "vitest";
import type { Schemas } from "../src/api/client";
import { button, card, confirm, status } from "./editing";
import { screenshot, test } from "./harness";

test("an execution is followed live, paused, continued and cancelled", async ({ server, open }) => {
  await server.publish(
    "wait",
    "{key: wait, nodes: [{key: first, type: signal, config: {name: go}}, {key: second, type: callback}]}",
  );
  const { id } = await server.start("wait");
  const page = await open(`/executions/${id}`);
  await page.getByText("Waiting for the signal go").waitFor();
  await server.call("POST", `/v1/executions/${id}/signals/go`, {});
  await button(page, "first, Resolved").waitFor();
  await button(page, "second, Waiting").waitFor();
  await screenshot(page, "execution-waiting");

  await button(page, "Pause").click();
  await status(page, "Paused").waitFor();
  await button(page, "Continue").click();
  await status(page, "Waiting").waitFor();
  await button(page, "Cancel").click();
  await confirm(page, "Cancel it");
  await status(page, "Cancelled").waitFor();
  await button(page, "second, Cancelled").waitFor();
});

test("among 100,000 jobs, rounds are paged and the failed ones are found", async ({ server, open }) => {
  await server.publish(
    "many",
    `key: many
nodes:
  - key: each
    type: loop
    config: {target: 100000, onError: continue}
    branches: [{name: body, nodes: [{key: divide, type: calculation, config: {expression: 1 / (scopes.each.sequence - 77777)}}]}]`,
  );
  const { id } = await server.call<Schemas["Execution"]>("POST", "/v1/workflows/many/executions?wait=1m", {});
  const page = await open(`/executions/${id}`);
  await button(page, "divide, Resolved, ×100,000, 1 failed").click();
  await button(page, "Later jobs").click();
  await button(page, /^Round 26 /).waitFor();
  await page.getByLabel("From round").fill("70000");
  await button(page, /^Round 70,000 /).waitFor();
  await page.getByLabel("Status of the jobs").selectOption("error");
  await button(page, /^Round 77,777 /).click();
  await page.getByText("division by zero").waitFor();
  await screenshot(page, "execution-rounds");
});

test("a job shows its log, attempts and error as text, and is retried from a chosen node", async ({ server, open }) => {
  await server.publish(
    "noisy",
    `key: noisy
nodes:
  - {key: id, type: calculation, config: {expression: input.id}}
  - {key: loud, type: script, retry: {attempts: 2, delay: 1ms}, config: {code: "console.log('<b>hello</b>'); throw new Error('<i>no</i>')"}}`,
  );
  const { id } = await server.start("noisy", '{"input": {"id": 9007199254740993}}');
  const page = await open(`/executions/${id}`);
  await status(page, "Failed").waitFor();
  await card(page, "loud").click();
  await page.getByRole("region", { name: "Log" }).getByText("<b>hello</b>").waitFor();
  await page.getByRole("alert").getByText("<i>no</i>").waitFor();
  expect(await page.locator("dt:text('Attempts') + dd").innerText()).toBe("2");
  await screenshot(page, "execution-job");

  await card(page, "id").click();
  await page.getByRole("region", { name: "Result" }).getByText("9007199254740993").waitFor();
  await button(page, "Retry from here").click();
  await page.getByRole("region", { name: "Run again" }).getByText("id", { exact: true }).waitFor();
  await confirm(page, "Retry");
  await page.getByRole("link", { name: id, exact: true }).waitFor();
});

test("a worker's steps show by name as they are stored", async ({ server, open }) => {
  await server.publish("coded", "{key: coded, nodes: [{key: work, type: worker, config: {ackTimeout: 5m}}]}");
  const { id } = await server.start("coded");
  const page = await open(`/executions/${id}`);
  await card(page, "work").click();
  const poll = { workflows: ["coded"], wait: "10s", acknowledge: true };
  const { items } = await server.call<{ items: { id: string }[] }>("POST", "/v1/workers/poll", poll);
  await server.call("POST", `/v1/workers/events/${items[0]?.id}/steps`, {
    steps: [{ name: "charge", result: "ch_1" }],
  });
  await button(page, /^charge /).click();
  await page.getByText("ch_1").waitFor();
});
