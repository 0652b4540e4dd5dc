import { loadAsset } from "../api/assets";
import type { Action } from "../api/load";
import { desk } from "../engine/desk";
import { download } from "../lib/files";
import pageUrl from "../report/built/report.txt?url";
import { fill } from "../report/contents";

interface Props {
  fileName: string;
  name: string | null;
  failure?: string;
  /** Each gives its text. */
  result: () => Promise<string>;
  intent: () => Promise<string>;
  action: Action;
}

export function Downloads({ fileName, name, failure, result, intent, action }: Props) {
  const report = async () => {
    const contents = { name, failure, intent: await intent(), result: await result() };
    return fill(await loadAsset(pageUrl, (response) => response.text()), contents);
  };
  const files = [
    { label: "Report", ending: "html", make: report },
    { label: "CSV", ending: "csv", make: async () => (await desk()).csv(await result()) },
    { label: "JSON", ending: "json", make: result },
  ];
  return (
    <>
      {files.map(({ label, ending, make }) => (
        <button
          key={label}
          onClick={() => action.run(async () => download(`${fileName}.${ending}`, await make()))}
        >
          {label}
        </button>
      ))}
    </>
  );
}
