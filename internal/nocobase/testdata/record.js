// Records what math.js and formula.js give for expressions.txt, in expressions.jsonl.
// Run it with TZ=UTC, after: npm install mathjs@15 @formulajs/formulajs@4.4.9
const fs = require("fs");
const math = require("mathjs");
const formulas = require("@formulajs/formulajs");

// The last is a missing value.
const values = [3, -2.5, 0, "3", "abc", "", true, null, [3, 1, 2], [], {k: 1}, undefined];

const engines = {
  "math.js": (source, scope) => math.evaluate(source, scope),
  "formula.js": (source, scope) => {
    const names = {nosuch: undefined, ...formulas, ...scope};
    return new Function(...Object.keys(names), "source", "return eval(source)")(...Object.values(names), source);
  },
};

function record(engine, expression, input) {
  const order = [...new Set(expression.match(/\b[AB]\b/g))];
  const scope = Object.fromEntries(order.map((name, i) => ["$$" + i, structuredClone(input[name]) ?? null]));
  try {
    let value = engines[engine](expression.replace(/\b[AB]\b/g, name => "$$" + order.indexOf(name)), scope);
    if (typeof value === "number" && Number.isFinite(value)) value = math.round(value, 9);
    return [value instanceof math.Matrix ? value.toArray() : value ?? null];
  } catch {
    return [];
  }
}

// A result is a list of one value, or of none for an error. They go by A, then by B.
const lines = [JSON.stringify({values: values.slice(0, -1)})];
let engine;
for (const expression of fs.readFileSync(__dirname + "/expressions.txt", "utf8").trim().split("\n").slice(1)) {
  if (/^\[\w+\.js\]$/.test(expression)) {
    engine = expression.slice(1, -1);
    continue;
  }
  const each = name => new RegExp(`\\b${name}\\b`).test(expression) ? values : [undefined];
  const results = each("A").flatMap(A => each("B").map(B => record(engine, expression, {A, B})));
  lines.push(JSON.stringify({engine, expression, results}));
}
fs.writeFileSync(__dirname + "/expressions.jsonl", lines.join("\n") + "\n");
