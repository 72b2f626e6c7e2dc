import { Lock } from "lucide-react";
import { Link, Redirect } from "wouter";
import { useCan } from "../api";
import { Empty, Page } from "../ui";
import { Audit } from "./Audit";
import { Plugins } from "./Plugins";
import { Sources } from "./Sources";
import { Tokens } from "./Tokens";
import { Users } from "./Users";
import { Variables } from "./Variables";

const sections = [
  { name: "variables", title: "Variables", Content: Variables },
  { name: "sources", title: "Data sources", Content: Sources },
  { name: "plugins", title: "Plugins", Content: Plugins },
  { name: "users", title: "Users", Content: Users },
  { name: "tokens", title: "Tokens", Content: Tokens },
  { name: "audit", title: "Audit log", Content: Audit },
];

export function SettingsPage({ section }: { section: string }) {
  const current = sections.find(({ name }) => name === section);
  if (!useCan("admin")) return <Empty icon={Lock} title="Settings are for admins" />;
  if (!current) return <Redirect to="/settings/variables" replace />;
  return (
    <Page title="Settings">
      <nav className="tabs" aria-label="Settings">
        {sections.map(({ name, title }) => (
          <Link key={name} href={`/settings/${name}`} aria-current={name === section ? "page" : undefined}>
            {title}
          </Link>
        ))}
      </nav>
      <current.Content />
    </Page>
  );
}
