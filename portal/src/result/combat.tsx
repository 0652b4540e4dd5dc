import { areaY, lineY } from "@observablehq/plot";
import { useMemo } from "preact/hooks";

import type { Variant } from "../api/types";
import { clockAxis, spanOf, yAxis } from "../chart/axes";
import { Chart } from "../chart/chart";
import { ACCENT, type Drawing } from "../chart/drawing";
import { count, percent, words } from "../lib/format";
import { Bar, Card } from "../ui/basics";
import { type Column, Table } from "../ui/table";

const HEIGHT = 190;
const OUTCOMES = ["hits", "crits", "ticks", "crit_ticks"] as const;

type Spell = { casts: number; dps: number } & Partial<Record<(typeof OUTCOMES)[number], { count: number }>>;

export interface CombatTelemetry {
  fight_secs: number;
  representative_iteration: number;
  spells: Record<string, Spell>;
  auras: Record<string, { uptime: number }>;
  dps_by_second: number[];
}

export const telemetryOf = (variant: Variant) => variant.telemetry as unknown as CombatTelemetry;

export function Combat({ telemetry }: { telemetry: CombatTelemetry }) {
  const overTime = useMemo((): Drawing => {
    const curve = { x: (_: number, second: number) => second, y: (dps: number) => dps };
    const y = yAxis(spanOf([0, ...telemetry.dps_by_second]), HEIGHT);
    return {
      height: HEIGHT,
      options: (width) => ({
        ...y,
        x: clockAxis(telemetry.dps_by_second.length, width - y.marginLeft),
        marks: [
          areaY(telemetry.dps_by_second, { ...curve, fill: ACCENT, fillOpacity: 0.15 }),
          lineY(telemetry.dps_by_second, { ...curve, stroke: ACCENT }),
        ],
      }),
    };
  }, [telemetry]);
  return (
    <>
      <Spells telemetry={telemetry} />
      <Card title="Damage over the fight" note="DPS in each second, averaged over all fights">
        <Chart label="DPS in each second of the fight" drawing={overTime} />
      </Card>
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
      class: "fill drawn",
      cell: ({ dps }) => <Bar share={dps / rows[0]!.dps} />,
    },
    { title: "Casts", class: "number", cell: ({ casts }) => casts.toFixed(1) },
    {
      title: "Mean hit",
      class: "number",
      cell: ({ dps, landed }) => count(Math.round((dps * telemetry.fight_secs) / landed)),
    },
    { title: "Crits", class: "number", cell: ({ crits, landed }) => percent(crits / landed) },
  ];
  return (
    <Card title="Spells" note="For one fight, on average" isFlush>
      <Table label="Spells" rows={rows} columns={columns} keyOf={({ name }) => name} />
    </Card>
  );
}
