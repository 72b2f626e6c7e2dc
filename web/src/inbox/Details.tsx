import { Fragment } from "react";
import { isObject, toJson } from "../api";
import { labelOf } from "../ui";

/** A value for people who do not read JSON. */
export function Details({ value }: { value: unknown }) {
  if (Array.isArray(value) && value.length > 0) {
    return (
      <ul className="task-values">
        {value.map((item: unknown, index) => (
          <li key={index}>
            <Details value={item} />
          </li>
        ))}
      </ul>
    );
  }
  if (isObject(value)) {
    return (
      <dl className="task-facts">
        {Object.entries(value).map(([name, member]) => (
          <Fragment key={name}>
            <dt>{labelOf(name)}</dt>
            <dd>
              <Details value={member} />
            </dd>
          </Fragment>
        ))}
      </dl>
    );
  }
  if (value == null || value === "" || Array.isArray(value)) return <span className="faint">—</span>;
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return <span className="prose">{typeof value === "string" ? value : toJson(value)}</span>;
}
