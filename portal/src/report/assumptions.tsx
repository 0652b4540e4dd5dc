// What a job took for granted, from its intent.
import { count, printable, scientific, words } from "../lib/format";
import { Card } from "../ui/basics";
import { type Column, Table } from "../ui/table";

const ITEMS_MAX = 24;
const PAGE_SIZE = 40;
/** The parts that most readers come for. Any other table follows them. */
const TITLES: Record<string, string> = {
  inputs: "Inputs",
  correlations: "Correlations",
  rank_correlations: "Rank correlations",
  model: "Model",
  tables: "Lookup tables",
  values: "Values",
  series: "Series",
  metrics: "Metrics",
  variants: "Variants",
  sweep: "Sweep",
  sensitivity: "Steps for stat weights",
  artifacts: "Files, by SHA-256",
};
/** An extension changes these, so they may be of a later revision than the result, which says how far it ran. */
const LEFT_OUT = ["iterations", "target_error", "extends"];
/** An intent has its keys by the alphabet, which puts a range's end before its start. */
const PLACES = new Map(Object.entries({ min: -2, mode: -1, start: -1, steps: 1 }));
/** A number takes an exponent if that saves more characters than this. */
const SAVED_CHARS = 3;

/** A number is its own text, since a seed may be too large for one here. */
type Tree = string | boolean | null | Tree[] | { [key: string]: Tree };

interface Row {
  name: string;
  value: Tree;
}

const isTable = (tree: Tree): tree is Record<string, Tree> =>
  typeof tree === "object" && tree !== null && !Array.isArray(tree);

const placeOf = (key: string): number => PLACES.get(key) ?? 0;

function describe(tree: Tree): string {
  if (Array.isArray(tree)) {
    const more = tree.length > ITEMS_MAX ? ` and ${count(tree.length - ITEMS_MAX)} more` : "";
    const items = tree
      .slice(0, ITEMS_MAX)
      .map((item) => (isTable(item) ? `(${describe(item)})` : describe(item)));
    return `[${items.join(", ")}${more}]`;
  }
  if (!isTable(tree)) return String(tree).split("\n").map(printable).join("\n");
  return Object.entries(tree)
    .sort(([one], [other]) => placeOf(one) - placeOf(other))
    .map(([key, value]) => describeEntry(key, value))
    .join(", ");
}

function describeEntry(key: string, value: Tree): string {
  if (!isTable(value)) return `${key} = ${describe(value)}`;
  return Object.keys(value).length > 0 ? `${key} (${describe(value)})` : key;
}

/** A table of tables, such as a scene's bodies, gets a row for each. */
function rowsOf(table: Record<string, Tree>, goesDeeper: boolean): Row[] {
  return Object.entries(table).flatMap(([name, value]) =>
    goesDeeper && isTable(value) && Object.values(value).every(isTable)
      ? Object.entries(value).map(([inner, value]) => ({ name: `${name}.${inner}`, value }))
      : [{ name, value }],
  );
}

/** A canonical 2.5e1 becomes 25, and a row of zeros an exponent. No digit is lost. */
function asText(key: string, value: unknown, { source = "" } = {}): unknown {
  if (typeof value !== "number") return value;
  if (/^\d+$/.test(source) && (key === "seed" || !Number.isSafeInteger(value))) return source;
  return String(value).length - scientific(value).length > SAVED_CHARS ? scientific(value) : String(value);
}

export function Assumptions({ intent, hash }: { intent: string; hash: string }) {
  const tree = JSON.parse(intent, asText) as Record<string, Tree>;
  const parts = Object.entries(TITLES).flatMap(([key, title]) => {
    const table = tree[key] ?? null;
    return isTable(table) ? [{ title, rows: rowsOf(table, key === "model") }] : [];
  });
  const rest = Object.entries(tree).filter(([key]) => !Object.hasOwn(TITLES, key) && !LEFT_OUT.includes(key));
  parts.push({
    title: "Settings",
    rows: [
      ...rest.map(([name, value]) => ({ name: words(name), value })),
      { name: "intent's hash", value: hash },
    ],
  });
  const columnsOf = (title: string): Column<Row>[] => [
    { title, class: "name term", cell: ({ name }) => printable(name) },
    { title: "As the job has it", class: "prose", cell: ({ value }) => describe(value) },
  ];
  return (
    <Card title="Assumptions" note="The figures hold only as far as these do." isFlush>
      {parts
        .filter(({ rows }) => rows.length > 0)
        .map(({ title, rows }) => (
          <Table
            key={title}
            label={`Assumed: ${title}`}
            rows={rows}
            columns={columnsOf(title)}
            keyOf={({ name }) => name}
            pageSize={PAGE_SIZE}
          />
        ))}
    </Card>
  );
}
