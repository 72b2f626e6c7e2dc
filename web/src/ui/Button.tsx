import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { classes } from "./classes";

export interface ButtonProps extends ComponentProps<"button"> {
  variant?: "default" | "primary" | "danger" | "ghost";
  size?: "small" | "large";
  icon?: LucideIcon;
  busy?: boolean;
}

export function Button({ variant = "default", size, icon, busy, className, children, ...rest }: ButtonProps) {
  const Icon = busy ? LoaderCircle : icon;
  return (
    <button
      type="button"
      {...rest}
      disabled={rest.disabled || busy}
      className={classes("button", variant, size, className)}
    >
      {Icon && <Icon className={busy ? "spin" : undefined} aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({ label, className, ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  return <Button variant="ghost" aria-label={label} title={label} {...rest} className={classes("square", className)} />;
}
