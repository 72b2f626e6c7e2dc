import { useId } from "react";
import { AnyControl } from "../forms/AnyControl";

interface SampleFieldProps {
  label: string;
  value: unknown;
  onChange: (value: unknown) => void;
}

/** Any value, for a trial. */
export function SampleField(props: SampleFieldProps) {
  const id = useId();
  return (
    <div className="field form-field">
      <label htmlFor={id} className="truncate editor-sample" title={props.label}>
        {props.label.replace(/^jobsMapByNodeKey\./, "")}
      </label>
      <AnyControl {...props} id={id} schema={{}} problems={[]} />
    </div>
  );
}
