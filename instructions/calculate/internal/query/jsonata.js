// This follows the JSONata library, and is the function that the sandbox calls.
// Given no source, it gives the query's tree as JSON.
(function (jsonata) {
  "use strict";
  const keptQueries = 64;
  const compiled = new Map();
  const onExit = Symbol.for("jsonata.__evaluate_exit");
  const judgeKind = ["boolean", "not", "type"];

  // JSONata takes a BigInt for neither a number nor true. Arithmetic on one fails;
  // this finds the nodes whose value would be misjudged in silence instead.
  function inspect(node, judged) {
    if (node.type === "number" && !(Math.abs(node.value) <= Number.MAX_SAFE_INTEGER)) {
      throw { message: "a number this large cannot be written in the query without losing digits; pass it in variables" };
    }
    if (node.type === "condition") {
      judged.add(node.condition);
    } else if (node.type === "binary" && (node.value === "and" || node.value === "or")) {
      judged.add(node.lhs).add(node.rhs);
    } else if (node.type === "function" && judgeKind.includes(node.procedure.value)) {
      judged.add(node.arguments[0]);
    }
    for (const [name, child] of Object.entries(node)) {
      if (child !== null && typeof child === "object" && name !== "slot") {
        inspect(child, judged);
      }
    }
    return judged;
  }

  function compile(text, wide) {
    const key = wide + text;
    let query = compiled.get(key);
    if (query === undefined) {
      query = jsonata(text, { stack: 500 });
      const judged = inspect(query.ast(), new Set());
      if (wide) {
        query.assign(onExit, (node, input, environment, result) => {
          if (judged.has(node) && [result].flat().some((value) => typeof value === "bigint")) {
            throw { message: "an integer beyond 2^53 can only be passed on, joined to text or tested with =" };
          }
        });
      }
      if (compiled.size === keptQueries) {
        compiled.delete(compiled.keys().next().value);
      }
      compiled.set(key, query);
    }
    return query;
  }

  return async function ({ text, wide, source, variables }) {
    try {
      const query = compile(text, wide);
      if (source === undefined) {
        return JSON.stringify(query.ast());
      }
      const result = await query.evaluate(source, variables);
      if (typeof result === "function" || result?._jsonata_lambda || result?._jsonata_function) {
        throw { message: "the result is a function" };
      }
      return result;
    } catch (error) {
      if (error === null || error instanceof InternalError) {
        throw error;
      }
      throw new Error(error.message + (error.position === undefined ? "" : `, at character ${error.position}`));
    }
  };
})(module.exports);
