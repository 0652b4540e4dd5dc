// Why one combat variant beats another: the two side by side, by spell and by aura.
import { useState } from "preact/hooks";

import type { JobResult, Variant } from "../api/types";
import { count, percent, plural, words } from "../lib/format";
import { Card } from "../ui/basics";
import { Picker } from "../ui/picker";
import { type Column, Table } from "../ui/table";
import { type CombatTelemetry, telemetryOf } from "./combat";
import { byRank } from "./standing";

/** One figure of a spell or an aura, on both sides. */
interface Row {
  name: string;
  ours: number;
  theirs: number;
}

const fightsOf = (variant: Variant) => plural(variant.fresh_iterations ?? variant.iterations, "fight");

/** At first the other is the baseline, or else the best of the rest. */
export function SideBySide({ result, variant }: { result: JobResult; variant: Variant }) {
  const [chosen, choose] = useState<string>();
  const others = byRank(result).filter((other) => other !== variant && other.telemetry);
  const other =
    others.find(({ name }) => name === chosen) ??
    others.find((one) => one === result.variants[0]) ??
    others[0];
  if (!other) return null;

  const ours = telemetryOf(variant);
  const theirs = telemetryOf(other);
  const spells = rows(ours.spells, theirs.spells, ({ dps }) => dps);
  const auras = rows(ours.auras, theirs.auras, ({ uptime }) => uptime).filter(
    (row) => row.ours < 1 || row.theirs < 1,
  );
  const casts = (telemetry: CombatTelemetry, name: string) => (telemetry.spells[name]?.casts ?? 0).toFixed(1);
  const spellColumns: Column<Row>[] = [
    { title: "Spell", class: "name", cell: ({ name }) => words(name) },
    { title: "DPS", class: "number", cell: (row) => count(Math.round(row.ours)) },
    { title: "Other's DPS", class: "number", cell: (row) => count(Math.round(row.theirs)) },
    { title: "Difference", class: "number", cell: (row) => signed(row.ours - row.theirs, 0) },
    { title: "Casts", class: "number", cell: ({ name }) => casts(ours, name) },
    { title: "Other's casts", class: "number", cell: ({ name }) => casts(theirs, name) },
  ];
  const auraColumns: Column<Row>[] = [
    { title: "Aura", class: "name", cell: ({ name }) => words(name) },
    { title: "Uptime", class: "number", cell: (row) => percent(row.ours) },
    { title: "Other's uptime", class: "number", cell: (row) => percent(row.theirs) },
    { title: "Difference", class: "number", cell: (row) => signed(100 * (row.ours - row.theirs), 1) },
  ];
  const picker = (
    <Picker
      label="Compare with"
      value={other.name}
      choices={others.map(({ name }) => name)}
      onChoose={choose}
    />
  );
  const note = `${variant.name} (${fightsOf(variant)}) against ${other.name} (${fightsOf(other)}), as means without intervals`;
  return (
    <Card title="Side by side" note={note} actions={picker} isFlush>
      <Table label="Damage side by side" rows={spells} columns={spellColumns} keyOf={({ name }) => name} />
      <Table label="Uptime side by side" rows={auras} columns={auraColumns} keyOf={({ name }) => name} />
    </Card>
  );
}

/** The largest difference first. */
function rows<Entry>(
  ours: Record<string, Entry>,
  theirs: Record<string, Entry>,
  figure: (entry: Entry) => number,
): Row[] {
  const of = (entry: Entry | undefined) => (entry === undefined ? 0 : figure(entry));
  const gap = (row: Row) => Math.abs(row.ours - row.theirs);
  return Object.keys({ ...ours, ...theirs })
    .map((name) => ({ name, ours: of(ours[name]), theirs: of(theirs[name]) }))
    .filter((row) => row.ours > 0 || row.theirs > 0)
    .sort((a, b) => gap(b) - gap(a));
}

const signed = (value: number, digits: number): string =>
  value.toLocaleString("en", {
    signDisplay: "exceptZero",
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
