// The harness carries values between Go and a program, as JSON. It gives a
// function that starts the program's main function and, asked again, says how
// that ended.
(function (main, maxResult) {
  "use strict";
  const { parse, stringify, rawJSON } = JSON;
  const write = globalThis.write;
  delete globalThis.write;

  BigInt.prototype.toJSON = function () {
    return rawJSON(String(this));
  };

  function show(value) {
    try {
      const plain = typeof value !== "object" || value instanceof Error || value instanceof RegExp;
      return plain ? String(value) : stringify(value);
    } catch {
      return Object.prototype.toString.call(value);
    }
  }

  const logger = (prefix) => (...values) => {
    write(prefix + values.map(show).join(" "));
  };
  const log = logger("");
  globalThis.console = { log, info: log, debug: log, warn: logger("warning: "), error: logger("error: ") };

  // Each of the wide integers is the keys that lead to it, and then its digits.
  function decode(json, wide) {
    const root = [parse(json)];
    for (const keys of parse(wide)) {
      const digits = keys.pop();
      const last = keys.pop();
      keys.reduce((owner, key) => owner[key], root)[last] = BigInt(digits);
    }
    return root[0];
  }

  function encode(value) {
    const json = stringify(value) ?? "null";
    if (json.length > maxResult) {
      throw new RangeError(`the result is larger than ${maxResult >> 20} MiB`);
    }
    return json;
  }

  let result, thrown, state;

  async function run(json, wide) {
    state = "running";
    try {
      result = encode(await main(decode(json, wide)));
      state = "returned";
    } catch (error) {
      thrown = error instanceof Error || error === null ? error : show(error);
      state = "threw";
    }
  }

  return function (json, wide) {
    if (json !== undefined) {
      run(json, wide);
    } else if (state === "threw") {
      throw thrown;
    } else if (state === "returned") {
      const json = result;
      result = undefined;
      return json;
    }
  };
});
