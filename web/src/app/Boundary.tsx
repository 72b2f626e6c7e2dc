import { Component, type ReactNode } from "react";
import { hasStatus } from "../api";
import { ErrorState } from "../ui";

/** Keeps the shell up when a page throws, as one does whose files an upgrade has replaced. */
export class Boundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  override componentDidCatch(error: unknown) {
    if (!hasStatus(error, 0)) reportError(error);
  }

  override render() {
    return this.state.error ? (
      <ErrorState error={this.state.error} retry={() => location.reload()} />
    ) : (
      this.props.children
    );
  }
}
