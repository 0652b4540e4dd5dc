import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";

import { unbroken, withUnbrokenNumbers } from "./numbers";

export type Tone = "plain" | "good" | "busy" | "warn" | "bad";

interface Parent {
  children?: ComponentChildren;
}

const FLAG = /(--[a-z-]{1,24})/;

const STATUS_TONES: Record<string, Tone> = {
  completed: "good",
  online: "good",
  running: "busy",
  busy: "busy",
  pending: "warn",
  waiting: "warn",
  draining: "warn",
  benched: "warn",
  initializing: "warn",
  failed: "bad",
  quarantined: "bad",
};

export function Page({
  title,
  badge,
  note,
  actions,
  children,
}: Parent & { title: string; badge?: string; note?: ComponentChildren; actions?: ComponentChildren }) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => void (document.title = `${title} · Muster`), [title]);
  // Keyboards and screen readers start a new page at its top.
  useEffect(() => {
    scrollTo(0, 0);
    heading.current?.focus({ preventScroll: true });
  }, []);
  return (
    <>
      <div class="page-head">
        <div class="page-title">
          <div class="row">
            <h1 ref={heading} tabIndex={-1}>
              {title}
            </h1>
            {badge && <Status status={badge} />}
          </div>
          {note && <p class="muted">{note}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </>
  );
}

export function Card({
  title,
  note,
  actions,
  isFlush,
  children,
}: Parent & { title?: string; note?: ComponentChildren; actions?: ComponentChildren; isFlush?: boolean }) {
  return (
    <section class="card">
      {title && (
        <div class="card-head">
          <div>
            <h2>{title}</h2>
            {note && <p class="muted">{note}</p>}
          </div>
          {actions && <div class="row">{actions}</div>}
        </div>
      )}
      {isFlush ? children : <div class="card-body">{children}</div>}
    </section>
  );
}

export function Badge({ tone = "plain", children }: Parent & { tone?: Tone }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Status({ status }: { status: string }) {
  return <span class={`badge status ${STATUS_TONES[status] ?? "plain"}`}>{status}</span>;
}

/** The engine and the sentinel put names between backticks. */
export function Prose({ text }: { text: string }) {
  return (
    <>
      {text
        .split(/`([^`]*)`/)
        .map((part, index) => (index % 2 ? <code key={index}>{unbroken(part, FLAG)}</code> : part))}
    </>
  );
}

export function Notice({ tone = "warn", children }: Parent & { tone?: Tone }) {
  // A name keeps its case, also at the start of a sentence.
  const startsWithName = typeof children === "string" && children.startsWith("`");
  return children ? (
    <div
      class={`notice ${tone} ${startsWithName ? "as-written" : ""}`}
      role={tone === "bad" ? "alert" : "status"}
    >
      {typeof children === "string" ? <Prose text={children} /> : children}
    </div>
  ) : null;
}

export function Empty({ title, children }: Parent & { title: string }) {
  return (
    <div class="card empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** In the place of a page about one thing. */
export function Unshown({ noun, why }: { noun: string; why: string }) {
  return (
    <Page title={`A ${noun}`}>
      <Empty title={`This ${noun} cannot be shown`}>
        <p class="muted" role="alert">
          <Prose text={why} />
        </p>
      </Empty>
    </Page>
  );
}

export function Loading() {
  return <div class="skeleton" role="status" aria-label="Loading" />;
}

export function Stats({ items }: { items: [label: string, value: ComponentChildren][] }) {
  return (
    <dl class="stats">
      {items.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{withUnbrokenNumbers(value)}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A bar beside a figure that says the same. */
export function Bar({ share }: { share: number }) {
  return (
    <span class="bar" aria-hidden="true">
      <span style={{ width: `${100 * Math.min(1, share || 0)}%` }} />
    </span>
  );
}
