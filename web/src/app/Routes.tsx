import { SearchX } from "lucide-react";
import { Redirect, Route, Switch } from "wouter";
import { usePathname } from "wouter/use-browser-location";
import { useCan } from "../api";
import { ExecutionsPage } from "../executions/ExecutionsPage";
import { InboxPage } from "../inbox/InboxPage";
import { TaskPage } from "../inbox/TaskPage";
import { OverviewPage } from "../overview/OverviewPage";
import { SettingsPage } from "../settings/SettingsPage";
import { Empty, onDemand } from "../ui";
import { WorkflowsPage } from "../workflows/WorkflowsPage";

const EditorPage = onDemand(async () => (await import("../editor/EditorPage")).EditorPage);
const ExecutionPage = onDemand(async () => (await import("../execution/ExecutionPage")).ExecutionPage);

export function Routes() {
  const viewer = useCan("viewer");
  // The router's own parameters are half decoded, which confuses the ids a/b and a%2Fb.
  const name = decodeURIComponent(usePathname().split("/")[2] ?? "");
  return (
    <Switch>
      <Route path="/inbox" component={InboxPage} />
      <Route path="/inbox/:id">
        <TaskPage id={name} />
      </Route>
      {!viewer && <Redirect to="/inbox" replace />}
      <Route path="/" component={OverviewPage} />
      <Route path="/workflows" component={WorkflowsPage} />
      <Route path="/workflows/:key">
        <EditorPage workflowKey={name} />
      </Route>
      <Route path="/executions" component={ExecutionsPage} />
      <Route path="/executions/:id">
        <ExecutionPage id={name} />
      </Route>
      <Route path="/settings/:section?">
        <SettingsPage section={name} />
      </Route>
      <Empty icon={SearchX} title="There is no such page" />
    </Switch>
  );
}
