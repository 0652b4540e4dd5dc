import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";

import { count } from "../lib/format";
import { withUnbrokenNumbers } from "./numbers";
import { useBeforePrint } from "./printing";
import { useTableLayout } from "./table-layout";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  /**
   * `name` may be of any length, `number` is set to the right, and `fill` gets the spare room. Where room is short,
   * only `drawn` is left out, which pictures what another column says.
   */
  class?: string;
}

/** With more, a phone shows each named row as a block. */
const PHONE_COLUMNS_MAX = 2;
/** A longer one has a metric's name in it, and would push other columns off the page. */
const TITLE_CHARS_MAX = 28;
const PRINTED_ROWS_MAX = 200;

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
  const show = (rows: number) => {
    setShown(rows);
    onShowMore?.(rows);
  };
  useBeforePrint(() => show(Math.max(shown, PRINTED_ROWS_MAX)));
  const has = (kind: string) => columns.filter((column) => column.class?.includes(kind)).length;
  const frame = useRef<HTMLDivElement>(null);
  const layout = useTableLayout(frame, has("name") > 0 && columns.length - has("drawn") > PHONE_COLUMNS_MAX);
  return (
    <>
      <div ref={frame} class="scroller" role="group" aria-label={label} tabIndex={0}>
        <table aria-label={label} class={layout}>
          <thead>
            <tr>
              {columns.map((column) => (
                <th key={column.title} class={column.class} scope="col">
                  {column.title.length > TITLE_CHARS_MAX ? (
                    <span class="wrapping">{column.title}</span>
                  ) : (
                    column.title
                  )}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, shown).map((row) => (
              <tr key={keyOf(row)} aria-current={row === current || undefined}>
                {columns.map((column) => (
                  <td key={column.title} class={column.class} data-title={column.title}>
                    {withUnbrokenNumbers(column.cell(row))}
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
          <button onClick={() => show(shown * 4)}>Show more</button>
        </div>
      )}
    </>
  );
}
