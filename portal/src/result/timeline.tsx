import { barX, gridX, type PlotOptions, tickX } from "@observablehq/plot";
import { useCallback, useMemo, useState } from "preact/hooks";

import type { Replay } from "../engine/desk.worker";
import { count, words } from "../lib/format";
import { useLoad } from "../lib/load";
import { Card, Loading, Notice } from "../ui/basics";
import { Chart } from "../ui/chart";
import type { CombatTelemetry } from "./combat";

const ROW_PIXELS = 20;
const CAST = /^ *([\d.]+) {2}(?:precombat|chooses \[.*?\]) (\w+)/;
const AURA = /^ *([\d.]+) {4}(\w+) (starts|ends|is at \S+)(?: on target 1)?$/;

export const clock = (secs: number): string =>
  `${Math.floor(secs / 60)}:${String(Math.floor(secs % 60)).padStart(2, "0")}`;

/** Reads the log of `muster replay`. */
function chartOf(lines: string[], { spells, auras }: CombatTelemetry): PlotOptions {
  const casts = [] as { row: string; time: number }[];
  const spans = [] as { row: string; from: number; to: number }[];
  const since = new Map<string, number>();
  const end = parseFloat(lines.findLast((line) => parseFloat(line) > 0) ?? "1");
  // An aura may have its spell's name, so its row has a space after that.
  const close = (name: string, to: number) =>
    spans.push({ row: `${words(name)} `, from: since.get(name) ?? to, to }) && since.delete(name);
  for (const line of lines) {
    const [, time, name = "", change] = CAST.exec(line) ?? AURA.exec(line) ?? [];
    if (!change && name in spells) casts.push({ row: words(name), time: Number(time) });
    else if (change === "ends" && name in auras) close(name, Number(time));
    else if (change && name in auras && !since.has(name)) since.set(name, Number(time));
  }
  [...since.keys()].forEach((name) => close(name, end));
  const rows = [...new Set([...casts, ...spans.toSorted((a, b) => a.from - b.from)].map(({ row }) => row))];
  return {
    height: ROW_PIXELS * rows.length + 40,
    marginLeft: 132,
    marginTop: 4,
    x: { label: null, tickFormat: clock, domain: [0, end] },
    y: { label: null, domain: rows, tickSize: 0, padding: 0.3 },
    marks: [
      gridX(),
      tickX(casts, { x: "time", y: "row", stroke: "var(--accent)", strokeWidth: 1.5 }),
      barX(spans, { x1: "from", x2: "to", y: "row", fill: "var(--second)", rx: 2 }),
    ],
  };
}

export function Timeline({
  telemetry,
  replay,
}: {
  telemetry: CombatTelemetry;
  replay: (iteration: number) => Promise<Replay>;
}) {
  const iteration = telemetry.representative_iteration;
  const { data, error } = useLoad(useCallback(() => replay(iteration), [replay, iteration]));
  const options = useMemo(() => data && chartOf(data.lines, telemetry), [data, telemetry]);
  const [showsLog, showLog] = useState(false);
  return (
    <Card
      title="A typical fight"
      note={`Iteration ${count(iteration)}, played again in this tab: casts above, and auras below`}
    >
      {error ? <Notice>It cannot be played here: {error}</Notice> : !options && <Loading />}
      {options && <Chart label="When each spell is cast, and each aura is up" options={options} />}
      {data && (
        <details onToggle={(event) => showLog(event.currentTarget.open)}>
          <summary>The log, with why each action was chosen</summary>
          {showsLog && <pre tabIndex={0}>{data.lines.join("\n")}</pre>}
        </details>
      )}
    </Card>
  );
}
