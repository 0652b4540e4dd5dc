import { areaY, gridY, lineY, type PlotOptions } from "@observablehq/plot";
import { useMemo } from "preact/hooks";

import type { Replay } from "../engine/desk.worker";
import { count, percent, words } from "../lib/format";
import { Bar, Card } from "../ui/basics";
import { Chart } from "../ui/chart";
import { type Column, Table } from "../ui/table";
import { clock, Timeline } from "./timeline";

const OUTCOMES = ["hits", "crits", "ticks", "crit_ticks"] as const;

type Spell = { casts: number; dps: number } & Partial<Record<(typeof OUTCOMES)[number], { count: number }>>;

export interface CombatTelemetry {
  fight_secs: number;
  representative_iteration: number;
  spells: Record<string, Spell>;
  auras: Record<string, { uptime: number }>;
  dps_by_second: number[];
}

export function Combat({
  telemetry,
  replay,
}: {
  telemetry: CombatTelemetry;
  replay?: (iteration: number) => Promise<Replay>;
}) {
  const overTime = useMemo((): PlotOptions => {
    const curve = { x: (_: number, second: number) => second, y: (dps: number) => dps };
    return {
      height: 190,
      marginLeft: 48,
      x: { label: null, tickFormat: clock },
      y: { label: null, tickSize: 0, tickFormat: "s", zero: true },
      marks: [
        gridY(),
        areaY(telemetry.dps_by_second, { ...curve, fill: "var(--accent)", fillOpacity: 0.15 }),
        lineY(telemetry.dps_by_second, { ...curve, stroke: "var(--accent)" }),
      ],
    };
  }, [telemetry]);
  return (
    <>
      <Spells telemetry={telemetry} />
      <Card title="Damage over the fight" note="DPS in each second, averaged over all fights">
        <Chart label="DPS in each second of the fight" options={overTime} />
      </Card>
      {replay && <Timeline telemetry={telemetry} replay={replay} />}
    </>
  );
}

function Spells({ telemetry }: { telemetry: CombatTelemetry }) {
  const rows = Object.entries(telemetry.spells)
    .filter(([, spell]) => spell.dps > 0)
    .map(([name, spell]) => {
      const [hits = 0, crits = 0, ticks = 0, critTicks = 0] = OUTCOMES.map(
        (outcome) => spell[outcome]?.count,
      );
      return {
        name,
        dps: spell.dps,
        casts: spell.casts,
        landed: hits + crits + ticks + critTicks,
        crits: crits + critTicks,
      };
    })
    .sort((a, b) => b.dps - a.dps);
  const total = rows.reduce((sum, { dps }) => sum + dps, 0);
  const columns: Column<(typeof rows)[number]>[] = [
    { title: "Spell", class: "name", cell: ({ name }) => words(name) },
    { title: "DPS", class: "number", cell: ({ dps }) => count(Math.round(dps)) },
    { title: "Share", class: "number", cell: ({ dps }) => percent(dps / total) },
    {
      title: "Against the largest",
      class: "fill wide",
      cell: ({ dps }) => <Bar share={dps / rows[0]!.dps} />,
    },
    { title: "Casts", class: "number", cell: ({ casts }) => casts.toFixed(1) },
    {
      title: "Mean hit",
      class: "number wide",
      cell: ({ dps, landed }) => count(Math.round((dps * telemetry.fight_secs) / landed)),
    },
    { title: "Crits", class: "number wide", cell: ({ crits, landed }) => percent(crits / landed) },
  ];
  return (
    <Card title="Spells" note="For one fight, on average" isFlush>
      <Table label="Spells" rows={rows} columns={columns} keyOf={({ name }) => name} />
    </Card>
  );
}
