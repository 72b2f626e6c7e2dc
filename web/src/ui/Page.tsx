import { useEffect, type ReactNode } from "react";

export function useTitle(title: string) {
  useEffect(() => {
    document.title = `${title} · Trellis`;
  }, [title]);
}

/** A page that scrolls, under its heading. */
export function Page({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) {
  useTitle(title);
  return (
    <div className="page">
      <header className="page-header">
        <h1>{title}</h1>
        {actions && <div className="row wrap">{actions}</div>}
      </header>
      {children}
    </div>
  );
}
