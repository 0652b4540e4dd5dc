import { Fragment } from "preact";
import { useMemo, useState } from "preact/hooks";

import type { JobResult, Variant } from "../api/types";
import { count, plain, printable } from "../lib/format";
import { Badge, Card } from "../ui/basics";
import { Numbers } from "../ui/numbers";
import { type Column, Table } from "../ui/table";
import { Difference, Headline, Mean } from "./explained";
import { Interval, spanOf } from "./interval";
import { goalOf, headlineName } from "./objective";
import { byRank, failsConstraint, leaderOf, ranTogether, standingOf, tiesOf } from "./standing";

const RANKED_PAGE_SIZE = 12;
/** Without ranks, the first rows matter no more than the rest. */
const UNRANKED_PAGE_SIZE = 100;
const METRIC_COLUMNS_MAX = 6;

export function Comparison({
  result,
  current,
  onChoose,
}: {
  result: JobResult;
  current: Variant;
  onChoose: (name: string) => void;
}) {
  const leader = leaderOf(result);
  const pageSize = leader ? RANKED_PAGE_SIZE : UNRANKED_PAGE_SIZE;
  const [filter, setFilter] = useState("");
  const [shown, setShown] = useState(0);
  const ranked = useMemo(() => byRank(result), [result]);
  const rows = ranked.filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase()));

  const name = (variant: Variant) => {
    const standing = standingOf(result, variant);
    return (
      <span class="row">
        <button class="link" aria-pressed={variant === current} onClick={() => onChoose(variant.name)}>
          <Breakable name={variant.name} />
        </button>
        {standing && <Badge tone={standing === "best" ? "good" : "plain"}>{standing}</Badge>}
        <Breaches variant={variant} />
        {variant.invalid > 0 && <Badge tone="warn">{count(variant.invalid)} invalid</Badge>}
      </span>
    );
  };
  const columns: Column<Variant>[] = [
    { title: "Variant", class: "name", cell: name },
    ...(leader ? rankedColumns(result, leader, rows.slice(0, shown || pageSize)) : meanColumns(result)),
    { title: "Iterations", class: "number", cell: (variant) => count(variant.iterations) },
  ];
  if (leader) columns.unshift({ title: "Rank", class: "number", cell: (variant) => variant.rank ?? "" });
  const search = ranked.length > RANKED_PAGE_SIZE && (
    <input
      type="search"
      aria-label="Find a variant"
      placeholder="Find a variant"
      value={filter}
      onInput={(event) => setFilter(event.currentTarget.value)}
    />
  );
  return (
    <Card title={`${count(ranked.length)} variants`} note={noteOn(result)} actions={search} isFlush>
      <Table
        key={pageSize}
        label="Variants"
        rows={rows}
        columns={columns}
        keyOf={(variant) => variant.name}
        current={current}
        pageSize={pageSize}
        onShowMore={setShown}
      />
      {rows.length === 0 && <p class="card-body muted">No variant has that in its name.</p>}
    </Card>
  );
}

/** A sweep's name breaks after a comma, rather than inside a number. */
function Breakable({ name }: { name: string }) {
  return (
    <span>
      {name.split(/(?<=,)/).map((part, index) => (
        <Fragment key={index}>
          <Numbers text={part} />
          <wbr />
        </Fragment>
      ))}
    </span>
  );
}

function Breaches({ variant: { constraints = [] } }: { variant: Variant }) {
  return (
    <>
      {constraints.map(
        ({ constraint, holds }, index) =>
          !holds && (
            <Badge key={index} tone={holds === false ? "bad" : "warn"}>
              {holds === false ? "fails" : "may fail"} {printable(constraint)}
            </Badge>
          ),
      )}
    </>
  );
}

/** Figures from other iterations than the leader's would not add up with its row, so the gap stands for them. */
function rankedColumns(result: JobResult, leader: Variant, visible: Variant[]): Column<Variant>[] {
  // Results of the first release have no gaps, and where all fail a constraint there is no leader to trail.
  const hasGaps = !failsConstraint(leader) && result.variants.some(({ gap_to_best }) => gap_to_best);
  const drawn = (variant: Variant) => (hasGaps ? variant.gap_to_best : variant.delta) ?? {};
  const span = spanOf(visible.map(drawn));
  const gap: Column<Variant> = {
    title: result.winner == null ? "Gap to leader" : "Gap to best",
    class: "number",
    cell: (variant) => variant !== leader && <Difference of={variant.gap_to_best} isSigned />,
  };
  const delta: Column<Variant> = {
    title: "Against baseline",
    class: "number",
    cell: (variant) =>
      variant !== result.variants[0] &&
      (!hasGaps || ranTogether(variant, leader)) && <Difference of={variant.delta} isSigned />,
  };
  const interval: Column<Variant> = {
    title: "Paired 95% interval",
    class: "fill drawn",
    cell: (variant) => {
      const { mean, error } = drawn(variant);
      return <Interval mean={mean} error={error} span={span} isStrong={variant.tied_with_best ?? false} />;
    },
  };
  return [
    {
      title: `${headlineName(result)} (95%)`,
      class: "number",
      cell: (variant) => ranTogether(variant, leader) && <Headline result={result} variant={variant} />,
    },
    ...(hasGaps ? [gap, interval, delta] : [delta, interval]),
  ];
}

function meanColumns(result: JobResult): Column<Variant>[] {
  const baseline = result.variants[0]!;
  const objective: Column<Variant> = {
    title: `${result.objective} (95%)`,
    class: "number",
    cell: (variant) => <Headline result={result} variant={variant} />,
  };
  const means = Object.keys(baseline.metrics)
    .filter((name, index) => index < METRIC_COLUMNS_MAX || name === result.objective)
    .map((name): Column<Variant> => ({
      title: `${name} (95%)`,
      class: "number",
      cell: ({ metrics }) => <Mean of={metrics[name]} />,
    }));
  return baseline.objective ? [objective, ...means] : means;
}

function noteOn(result: JobResult): string {
  const { objective, closest_to, variants } = result;
  const areUneven = variants.some((variant) => !ranTogether(variant, variants[0]!));
  if (leaderOf(result)) {
    const order = `Ranked by ${objective}, ${goalOf(result)} first.`;
    const distance = closest_to == null ? "" : ` Differences are of the distance from ${plain(closest_to)}.`;
    const failing = variants.some(failsConstraint) ? " Those that fail a constraint come last." : "";
    const dropped = areUneven
      ? " Those that dropped out ran other iterations, so their figures are left out."
      : "";
    const tied = tiesOf(result) ? ' "Tied" means not shown to be worse than the first.' : "";
    return order + distance + failing + tied + dropped;
  }
  const why = objective
    ? "Only a finished job ranks them."
    : "The job names no objective, so they are not ranked.";
  return areUneven
    ? `${why} They ran different iterations, so their means compare only as far as their intervals do.`
    : why;
}

/** Opens the figures of one variant among several. */
export function VariantHeading({ result, variant }: { result: JobResult; variant: Variant }) {
  const leader = leaderOf(result);
  const distance = result.closest_to == null ? "" : `, in distance from ${plain(result.closest_to)}`;
  return (
    <div>
      <h2 class="section-title">
        Variant: <Breakable name={variant.name} />
      </h2>
      {leader && !ranTogether(variant, leader) && (
        <p class="muted">
          These figures are of its {count(variant.iterations)} iterations in the race, and do not compare with
          a finalist's. Against the baseline, paired{distance}: <Difference of={variant.delta} isSigned />
        </p>
      )}
    </div>
  );
}
