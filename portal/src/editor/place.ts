// Where in a TOML file's tree its text ends. A parser would not do, since the text is half written.

const TOKEN = /"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?|#.*|[\w-]+|\n|\S/g;

export interface Place {
  /** The table in which a key comes next, or the key whose value does. */
  path: string[];
  expects: "header" | "key" | "value" | "nothing";
}

interface Scan {
  place: Place;
  /** Each key that has a value or a header, with the value's first token. */
  written: { path: string[]; value?: string }[];
}

const unquoted = (token: string): string => token.replace(/^["']|["']$/g, "");

export function scan(text: string): Scan {
  const written: Scan["written"] = [];
  /** The inline tables and lists that are open. */
  const open: { path: string[]; isList: boolean }[] = [];
  let table: string[] = [];
  let place: Place = { path: table, expects: "key" };
  let last = "\n";
  for (const [token] of text.matchAll(TOKEN)) {
    const { path, expects } = place;
    const inner = open.at(-1);
    if (token === "\n") {
      if (!inner) place = { path: table, expects: "key" };
    } else if (token === "[" && expects === "key" && !inner) {
      place = { path: [], expects: "header" };
    } else if (token === "]" && expects === "header") {
      written.push({ path: (table = path) });
      place = { path, expects: "nothing" };
    } else if (token === "=") {
      written.push({ path });
      place = { path, expects: "value" };
    } else if ((token === "{" || token === "[") && expects === "value") {
      open.push({ path, isList: token === "[" });
      place = { path, expects: token === "[" ? "value" : "key" };
    } else if (token === "}" || token === "]") {
      place = { path: open.pop()?.path ?? path, expects: "nothing" };
    } else if (token === "," && inner) {
      place = { path: inner.path, expects: inner.isList ? "value" : "key" };
    } else if (/^[\w"'-]/.test(token)) {
      if (last === "=") written.at(-1)!.value = unquoted(token);
      place =
        expects === "key" || expects === "header"
          ? { path: [...path, unquoted(token)], expects }
          : { path, expects: "nothing" };
    }
    last = token;
  }
  // In a comment, in a text, or after a key that has no dot yet.
  const isBlocked = last.startsWith("#") || /^[\w"'-]/.test(last);
  return { place: isBlocked ? { ...place, expects: "nothing" } : place, written };
}
