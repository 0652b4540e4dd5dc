import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

import { count } from "../lib/format";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  /** `number` sets it to the right, `wide` hides it on a phone, and `fill` gives it the spare room. */
  class?: string;
}

interface Props<Row> {
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  keyOf: (row: Row) => string;
  current?: Row;
  /** Longer lists start with so many rows. */
  pageSize?: number;
  onShowMore?: (rows: number) => void;
}

export function Table<Row>({
  label,
  rows,
  columns,
  keyOf,
  current,
  pageSize = Infinity,
  onShowMore,
}: Props<Row>) {
  const [shown, setShown] = useState(pageSize);
  const showMore = () => {
    setShown(shown * 4);
    onShowMore?.(shown * 4);
  };
  return (
    <>
      <div class="scroller" role="group" aria-label={label} tabIndex={0}>
        <table aria-label={label}>
          <thead>
            <tr>
              {columns.map((column) => (
                <th key={column.title} class={column.class} scope="col">
                  {column.title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, shown).map((row) => (
              <tr key={keyOf(row)} aria-current={row === current || undefined}>
                {columns.map((column) => (
                  <td key={column.title} class={column.class}>
                    {column.cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length > shown && (
        <div class="card-foot">
          <span class="muted">
            {count(shown)} of {count(rows.length)}
          </span>
          <button onClick={showMore}>Show more</button>
        </div>
      )}
    </>
  );
}
