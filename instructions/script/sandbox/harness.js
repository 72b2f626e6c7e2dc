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

  // Parsing has rounded the wide integers. Their digits come apart, in the value's shape.
  function restore(value, wide) {
    if (typeof wide === "string") {
      return BigInt(wide);
    }
    for (const key in wide) {
      value[key] = restore(value[key], wide[key]);
    }
    return value;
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
    let inMain = false;
    try {
      const argument = restore(parse(json), parse(wide));
      inMain = true;
      const value = await main(argument);
      inMain = false;
      result = encode(value);
      state = "returned";
    } catch (error) {
      if (!inMain && error instanceof Error) {
        Reflect.set(error, "stack", ""); // The harness's lines would pass for the program's.
      }
      thrown = error instanceof Error || error === null ? error : show(error) || "the code threw empty text";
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
