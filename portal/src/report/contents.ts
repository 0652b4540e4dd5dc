/** What a report shows. `cli/src/report.rs` writes the same. */
export interface Contents {
  name: string | null;
  /** The intent and the result stay text, so that no number in them is read and written again. */
  intent: string;
  result: string;
  failure?: string | null;
}

/** Without a `<`, no name can end the element that holds it. */
export const fill = (page: string, contents: Contents): string =>
  page.replace("REPORT_CONTENTS", () => JSON.stringify(contents).replaceAll("<", "\\u003c"));
