import { usePublished } from "./catalogue";

/** Each new row of a live list would otherwise read the workflows again. */
const freshFor = 60_000;

/** What people call a workflow, where only its key is known. */
export function WorkflowTitle({ of: key }: { of: string }) {
  return usePublished(freshFor).data?.find((each) => each.key === key)?.title || key;
}
