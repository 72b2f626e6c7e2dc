// Local time is UTC, so that a result does not depend on the server that ran the
// code. Date is adapted when it is first read, since most programs never read it.
(function (Native) {
  "use strict";

  function adapt() {
    const methods = Native.prototype;
    for (const unit of ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"]) {
      methods["get" + unit] = methods["getUTC" + unit];
      methods["set" + unit] = methods["setUTC" + unit];
    }
    methods.getDay = methods.getUTCDay;
    methods.getYear = function () {
      return this.getFullYear() - 1900;
    };
    methods.setYear = function (year) {
      return this.setFullYear(new Native(Native.UTC(year)).getFullYear());
    };
    methods.getTimezoneOffset = function () {
      return isNaN(this) ? NaN : 0;
    };

    const two = (number) => String(number).padStart(2, "0");
    const day = (date) => date.toUTCString().replace(/^(\w+), (\d+) (\w+) (\S+).*/, "$1 $3 $2 $4");
    const time = (date) => date.toUTCString().slice(-12) + "+0000";
    const localeDay = (date) => `${two(date.getMonth() + 1)}/${two(date.getDate())}/${date.getFullYear()}`;
    const localeTime = (date) => `${two(date.getHours() % 12 || 12)}${time(date).slice(2, 8)} ${date.getHours() < 12 ? "AM" : "PM"}`;
    for (const [name, write] of Object.entries({
      toString: (date) => `${day(date)} ${time(date)}`,
      toDateString: day,
      toTimeString: time,
      toLocaleString: (date) => `${localeDay(date)}, ${localeTime(date)}`,
      toLocaleDateString: localeDay,
      toLocaleTimeString: localeTime,
    })) {
      methods[name] = function () {
        return isNaN(this) ? "Invalid Date" : write(this);
      };
    }

    const parse = Native.parse;
    Native.parse = function (value) {
      const text = String(value);
      if (!/^[+-]?\d{4,6}(-\d\d){0,2}(T.*)?$/.test(text)) {
        return parse("UTC " + text); // A zone in the text comes later, and wins.
      }
      return parse(/T[\d:.,]+$/.test(text) ? text + "Z" : text);
    };

    function instant(parts) {
      if (parts.length !== 1) {
        return parts.length === 0 ? Native.now() : Native.UTC(...parts);
      }
      const [value] = parts;
      return typeof value === "string" || Array.isArray(value) ? Native.parse(value) : value;
    }
    return (methods.constructor = new Proxy(Native, {
      construct: (_, parts, subclass) => Reflect.construct(Native, [instant(parts)], subclass),
      apply: () => new Native().toString(),
    }));
  }

  function define(value) {
    Object.defineProperty(globalThis, "Date", { value, writable: true, configurable: true });
    return value;
  }
  Object.defineProperty(globalThis, "Date", { get: () => define(adapt()), set: define, configurable: true });
})(Date);
