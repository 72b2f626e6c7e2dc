import { expect, test } from "vitest";
import { problemsOutside, problemsUnder } from "./schema";
import { asAnything, asRows } from "./spelling";

test.each(
  [
    5,
    -1.5,
    true,
    null,
    "5",
    '"5"',
    '""true"',
    "007",
    '"hello"',
    "<<input.id>>",
    "{{input.id}}",
    "[1]",
    { $gt: 1 },
    [1],
  ].map((value) => [value]),
)("%j is read back as it was shown", (value) => expect(asAnything.read(asAnything.show(value))).toEqual(value));

test("rows with one name are refused, so that neither is lost unseen", () => {
  expect(() =>
    asRows.read([
      ["a", 1],
      ["a", 2],
    ]),
  ).toThrow("same name");
  expect(
    asRows.read([
      ["a", 1],
      ["", 2],
    ]),
  ).toEqual({ a: 1 });
});

test("a problem goes to its own field, and not to one whose name begins alike", () => {
  const problems = ["body", "bodyType", 'body["a b"]', "steps[1].unit", ""].map((path) => ({ path, message: path }));
  expect(problemsUnder(problems, "body").map(({ path }) => path)).toEqual(["", '["a b"]']);
  expect(problemsUnder(problems, "steps", 1).map(({ path }) => path)).toEqual([".unit"]);
  expect(problemsOutside(problems, ["body", "steps"]).map(({ path }) => path)).toEqual(["bodyType", ""]);
});
