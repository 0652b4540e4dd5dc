import { useMemo, useState } from "preact/hooks";

import type { JobResult, Variant } from "../api/types";
import { count, withError } from "../lib/format";
import { Badge, Card } from "../ui/basics";
import { type Column, Table } from "../ui/table";
import { headlineMetric } from "./estimates";
import { Interval, spanOf } from "./interval";

const PAGE_SIZE = 12;

export function Ranking({
  result,
  current,
  onChoose,
}: {
  result: JobResult;
  current: Variant;
  onChoose: (name: string) => void;
}) {
  const [filter, setFilter] = useState("");
  const [shown, setShown] = useState(PAGE_SIZE);
  const [metric, baseline] = [headlineMetric(result), result.variants[0]];
  const ranked = useMemo(
    () => result.variants.toSorted((a, b) => (a.rank ?? Infinity) - (b.rank ?? Infinity) || 0),
    [result],
  );
  const rows = ranked.filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase()));
  const span = spanOf(rows.slice(0, shown).map((variant) => variant.delta ?? {}));

  const name = (variant: Variant) => (
    <span class="row tight">
      <button class="link" aria-pressed={variant === current} onClick={() => onChoose(variant.name)}>
        {variant.name}
      </button>
      {variant.rank === 1 ? <Badge tone="good">best</Badge> : variant.tied_with_best && <Badge>tied</Badge>}
      {variant.invalid > 0 && <Badge tone="warn">{count(variant.invalid)} invalid</Badge>}
    </span>
  );
  const difference = ({ delta }: Variant) =>
    `${(delta?.mean ?? 0) > 0 ? "+" : ""}${withError(delta?.mean, delta?.error)}`;
  const columns: Column<Variant>[] = [
    { title: "#", class: "number", cell: (variant) => variant.rank ?? "" },
    { title: "Variant", class: "name", cell: name },
    {
      title: metric,
      class: "number",
      cell: ({ metrics }) => withError(metrics[metric]?.mean, metrics[metric]?.error),
    },
    {
      title: "Against baseline",
      class: "number wide",
      cell: (variant) => (variant === baseline ? "" : difference(variant)),
    },
    {
      title: "Paired 95% interval",
      class: "fill wide",
      cell: (variant) => (
        <Interval
          mean={variant.delta?.mean}
          error={variant.delta?.error}
          span={span}
          isStrong={variant.tied_with_best ?? false}
        />
      ),
    },
    { title: "Iterations", class: "number wide", cell: (variant) => count(variant.iterations) },
  ];
  const note = result.objective
    ? `Ranked by ${metric}, ${result.goal === "maximize" ? "highest" : "lowest"} first. "Tied" means not shown to be worse than the best.`
    : "The job names no objective, so they are not ranked.";
  const search = ranked.length > PAGE_SIZE && (
    <input
      type="search"
      aria-label="Find a variant"
      placeholder="Find a variant"
      value={filter}
      onInput={(event) => setFilter(event.currentTarget.value)}
    />
  );
  return (
    <Card title={`${count(ranked.length)} variants`} note={note} actions={search} isFlush>
      <Table
        label="Variants"
        rows={rows}
        columns={columns}
        keyOf={(variant) => variant.name}
        current={current}
        pageSize={PAGE_SIZE}
        onShowMore={setShown}
      />
      {rows.length === 0 && <p class="card-body muted">No variant has that in its name.</p>}
    </Card>
  );
}
