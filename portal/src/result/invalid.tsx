import type { Schemas, Variant } from "../api/types";
import { count, plural, printable } from "../lib/format";
import { Card, Notice } from "../ui/basics";
import { type Column, Table } from "../ui/table";

const COLUMNS: Column<Schemas["InvalidReason"]>[] = [
  { title: "Reason", class: "name fill", cell: ({ reason }) => printable(reason) },
  { title: "Iterations", class: "number", cell: (tally) => count(tally.count) },
  { title: "First at", class: "number", cell: ({ first_iteration }) => first_iteration },
];

/** A variant's invalid iterations, by reason. Results of the first release have no reasons. */
export function Invalid({ variant }: { variant: Variant }) {
  const { invalid, invalid_iterations, invalid_reasons = [] } = variant;
  if (invalid === 0) return null;
  const note = `${plural(invalid, "iteration was", "iterations were")} invalid. The first: ${invalid_iterations.join(", ")}.`;
  return invalid_reasons.length === 0 ? (
    <Notice>{note}</Notice>
  ) : (
    <Card title="Invalid iterations" note={note} isFlush>
      <Table
        label="Invalid iterations"
        rows={invalid_reasons}
        columns={COLUMNS}
        keyOf={({ reason }) => reason}
        pageSize={8}
      />
    </Card>
  );
}
