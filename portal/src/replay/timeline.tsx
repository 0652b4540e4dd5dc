import { barX, tickX } from "@observablehq/plot";
import { useCallback, useMemo, useState } from "preact/hooks";

import { useLoad } from "../api/load";
import { clockAxis, rowsAxis } from "../chart/axes";
import { Chart } from "../chart/chart";
import { ACCENT, type Drawing } from "../chart/drawing";
import type { Replay } from "../engine/desk.worker";
import { count, words } from "../lib/format";
import type { CombatTelemetry } from "../result/combat";
import { Card, Loading, Notice } from "../ui/basics";

const ROW_PIXELS = 20;
/** The log has an action as it was written: as text that starts with its spell, or as a table with a `cast`. */
const CAST = /^ *([\d.]+) {2}(?:precombat |chains |chooses \[.*?\] (?:\{.*?"cast":")?)(\w+)/;
const AURA = /^ *([\d.]+) {4}(\w+) (starts|ends|is at \S+)(?: on target 1)?$/;

/** Reads the log of `muster replay`. */
function chartOf(lines: string[], { spells, auras }: CombatTelemetry): Drawing {
  const casts = [] as { row: string; time: number }[];
  const spans = [] as { row: string; from: number; to: number }[];
  const since = new Map<string, number>();
  const end = parseFloat(lines.findLast((line) => parseFloat(line) > 0) ?? "1");
  // An aura may have its spell's name, so its row has a space after that.
  const close = (name: string, to: number) =>
    spans.push({ row: `${words(name)} `, from: since.get(name) ?? to, to }) && since.delete(name);
  for (const line of lines) {
    const [, time, written = "", change] = CAST.exec(line) ?? AURA.exec(line) ?? [];
    const name = change ? written : written.toLowerCase();
    if (!change && name in spells) casts.push({ row: words(name), time: Number(time) });
    else if (change === "ends" && name in auras) close(name, Number(time));
    else if (change && name in auras && !since.has(name)) since.set(name, Number(time));
  }
  [...since.keys()].forEach((name) => close(name, end));
  const rows = [...new Set([...casts, ...spans.toSorted((a, b) => a.from - b.from)].map(({ row }) => row))];
  const height = ROW_PIXELS * rows.length + 40;
  const y = ({ row }: { row: string }) => rows.indexOf(row);
  return {
    height,
    legend: [
      { label: "a cast", colour: "--accent" },
      { label: "an aura that is up", colour: "--second" },
    ],
    options(width) {
      const names = rowsAxis(rows, width, height);
      return {
        marginTop: 4,
        padding: 0.3,
        ...names,
        x: { ...clockAxis(end, width - names.marginLeft), grid: true },
        marks: [
          tickX(casts, { x: "time", y, stroke: ACCENT, strokeWidth: 1.5 }),
          barX(spans, { x1: "from", x2: "to", y, fill: "var(--second)", rx: 2 }),
        ],
      };
    },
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
  const drawing = useMemo(() => data && chartOf(data.lines, telemetry), [data, telemetry]);
  const [showsLog, showLog] = useState(false);
  return (
    <Card title="A typical fight" note={`Iteration ${count(iteration)}, played again in this tab`}>
      {error ? <Notice>It cannot be played here: {error}</Notice> : !drawing && <Loading />}
      {drawing && <Chart label="When each spell is cast, and each aura is up" drawing={drawing} />}
      {data && (
        <details onToggle={(event) => showLog(event.currentTarget.open)}>
          <summary>The log, with why each action was chosen</summary>
          {showsLog && <pre tabIndex={0}>{data.lines.join("\n")}</pre>}
        </details>
      )}
    </Card>
  );
}
