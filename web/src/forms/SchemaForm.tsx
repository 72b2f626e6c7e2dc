import { Suspense } from "react";
import { Loading, onDemand } from "../ui";
import type { FormProps } from "./Form";

// Forms bring the code editor with them, which the lists and the inbox open without.
const PrefilledForm = onDemand(async () => (await import("./PrefilledForm")).PrefilledForm);

export interface SchemaFormProps extends Pick<FormProps, "schema" | "value" | "onChange"> {
  /** Why the request failed that the value was sent in. */
  error: unknown;
  /** The value's name in that request. */
  field: string;
}

/** A form for people to fill in, made from a JSON Schema. */
export function SchemaForm(props: SchemaFormProps) {
  return (
    <Suspense fallback={<Loading />}>
      <PrefilledForm {...props} />
    </Suspense>
  );
}
