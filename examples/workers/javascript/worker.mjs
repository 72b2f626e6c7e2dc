// A worker with nothing but fetch. It adds up a report one page at a time, and
// stores each page as a step, so that no page is read twice.
const { TRELLIS_SERVER = "http://127.0.0.1:7420", TRELLIS_TOKEN, SERVICE } = process.env;

class Lost extends Error {}

// trellis makes a call, and tries again for as long as the server is away.
async function trellis(method, path, body) {
  for (;;) {
    const reply = await fetch(`${TRELLIS_SERVER}/v1/${path}`, {
      method,
      headers: { Authorization: `Bearer ${TRELLIS_TOKEN}`, "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
    }).catch(() => null);
    const answer = await reply?.json().catch(() => null);
    if (answer && reply.ok) return answer;
    if (answer && reply.status < 500 && reply.status !== 429) throw new (reply.status === 409 ? Lost : Error)(answer.detail);
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
}

async function report(input, step) {
  let total = 0;
  for (let page = 1; page <= input.pages; page++) {
    total += await step(`page ${page}`, async () => {
      const reply = await fetch(`${SERVICE}/pages/${page}`);
      if (!reply.ok) throw new Error(`page ${page} answered ${reply.status}`);
      return (await reply.json()).sum;
    });
  }
  return { total };
}

async function handle(event) {
  const path = `workers/events/${event.id}`;
  const say = (action, body) => trellis("POST", `${path}/${action}`, body);
  if (event.type === "timedout") return say("release");
  await say("acknowledge");
  const heartbeat = setInterval(() => say("heartbeat").catch(() => {}), 1500);
  try {
    const stored = new Map();
    for (let cursor = ""; cursor !== null; ) {
      const page = await trellis("GET", `${path}/steps?cursor=${encodeURIComponent(cursor)}`);
      for (const { name, result } of page.items) stored.set(name, result);
      cursor = page.next;
    }
    let sequence = 0;
    const step = async (name, run) => {
      if (stored.has(name)) return stored.get(name);
      const result = await run();
      await say("steps", { steps: [{ name, result }], sequence: ++sequence });
      return result;
    };
    await say("complete", { output: await report(event.input, step) });
  } catch (error) {
    if (!(error instanceof Lost)) await say("fail", { reason: String(error) });
  } finally {
    clearInterval(heartbeat);
  }
}

await trellis("PUT", "workflows/report", {
  key: "report",
  input: { type: "object", required: ["pages"], properties: { pages: { type: "integer" } } },
  nodes: [{ key: "work", type: "worker", config: { heartbeatTimeout: "5s" } }],
});
for (;;) {
  const { items } = await trellis("POST", "workers/poll", { workflows: ["report"], wait: "30s" });
  for (const event of items) await handle(event).catch(console.error);
}
