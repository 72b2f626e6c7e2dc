import { Activity, ChartColumn, Inbox, Settings, Workflow, type LucideIcon } from "lucide-react";
import { Suspense } from "react";
import { Link, useLocation } from "wouter";
import { useCan, useMe } from "../api";
import icon from "../icon.svg";
import { useInboxCount } from "../inbox/tasks";
import { classes, Loading } from "../ui";
import { AccountMenu } from "./AccountMenu";
import { Boundary } from "./Boundary";
import { Outage } from "./Outage";
import { Routes } from "./Routes";

export function Shell() {
  const [path] = useLocation();
  const { user } = useMe();
  const viewer = useCan("viewer");
  const admin = useCan("admin");
  const waiting = useInboxCount();
  const onCanvas = /^\/(workflows|executions)\/./.test(path);
  return (
    <div className={classes("shell", !viewer && "inbox-only", onCanvas && "rail")}>
      <nav aria-label="Main">
        <Link href="/" className="brand" aria-label="Trellis">
          <img src={icon} alt="" width={24} height={24} />
          <span>Trellis</span>
        </Link>
        {viewer && (
          <>
            <Section href="/" icon={ChartColumn} label="Overview" />
            <Section href="/workflows" icon={Workflow} label="Workflows" />
            <Section href="/executions" icon={Activity} label="Executions" />
            {user && <Section href="/inbox" icon={Inbox} label="Inbox" count={waiting} />}
            {admin && <Section href="/settings" icon={Settings} label="Settings" />}
          </>
        )}
        <AccountMenu />
      </nav>
      <main key={path.startsWith("/settings") ? "settings" : path}>
        <Outage />
        <Boundary>
          <Suspense fallback={<Loading />}>
            <Routes />
          </Suspense>
        </Boundary>
      </main>
    </div>
  );
}

function Section({
  href,
  icon: Icon,
  label,
  count,
}: {
  href: string;
  icon: LucideIcon;
  label: string;
  count?: number;
}) {
  const [path] = useLocation();
  const current = path === href || path.startsWith(`${href}/`);
  return (
    <Link href={href} className="nav-item" title={label} aria-current={current ? "page" : undefined}>
      <Icon aria-hidden />
      <span className="nav-label">{label}</span>
      {!!count && <span className="nav-count">{count > 99 ? "99+" : count}</span>}
    </Link>
  );
}
