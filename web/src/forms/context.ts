import { createContext } from "react";
import type { Schemas } from "../api";
import { asSchema, type Problem, type Schema } from "./schema";

export interface Variables {
  tree: Schemas["VariableTree"][];
  /** Only fields whose kind says so take placeholders, as in a trigger's config. */
  onlyMarked?: boolean;
}

/** The variables that fields may use. Outside the editor there are none, and fields are plain. */
export const VariablesContext = createContext<Variables | null>(null);

interface FormState {
  resolve: (part: unknown) => Schema;
  disabled: boolean;
  /** The value of the whole form. */
  whole?: unknown;
}

export const FormContext = createContext<FormState>({ resolve: asSchema, disabled: false });

export interface ControlProps {
  id: string;
  label: string;
  schema: Schema;
  value: unknown;
  /** Undefined takes the value away. */
  onChange: (value: unknown) => void;
  problems: Problem[];
}
