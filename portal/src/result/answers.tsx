import type { Estimated, JobResult, Variant } from "../api/types";
import { printable } from "../lib/format";
import { Badge, Card } from "../ui/basics";
import { type Column, Table } from "../ui/table";
import { Estimation } from "./explained";

interface Row {
  key: string;
  name: string;
  figure: Estimated;
  /** The objective has none. */
  holds?: boolean | null;
}

const COLUMNS: Column<Row>[] = [
  { title: "Figure", class: "name fill", cell: ({ name }) => printable(name) },
  { title: "Value (95%)", class: "number", cell: ({ figure }) => <Estimation of={figure} /> },
];
const VERDICT: Column<Row> = {
  title: "Verdict",
  cell: ({ holds }) => holds !== undefined && <Verdict holds={holds} />,
};

function Verdict({ holds }: { holds: boolean | null }) {
  if (holds === null) return <Badge tone="warn">cannot tell yet</Badge>;
  return holds ? <Badge tone="good">holds</Badge> : <Badge tone="bad">fails</Badge>;
}

/** What the job asks of a variant beside its metrics: its constraints, and an objective that is no mean. */
export function Answers({ result, variant }: { result: JobResult; variant: Variant }) {
  const { objective, constraints = [] } = variant;
  const rows = constraints.map(({ constraint, figure, holds = null }, index): Row => ({
    key: `${index}`,
    name: constraint,
    figure,
    holds,
  }));
  // The summary has the objective of a lone variant.
  const showsObjective = objective && result.variants.length > 1;
  if (showsObjective) rows.unshift({ key: "objective", name: result.objective ?? "", figure: objective });
  if (rows.length === 0) return null;
  const hasConstraints = constraints.length > 0;
  const title = showsObjective ? `Objective${hasConstraints ? " and constraints" : ""}` : "Constraints";
  return (
    <Card title={title} isFlush>
      <Table
        label={title}
        rows={rows}
        columns={hasConstraints ? [...COLUMNS, VERDICT] : COLUMNS}
        keyOf={({ key }) => key}
      />
    </Card>
  );
}
