import { plot } from "@observablehq/plot";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { Notice } from "../ui/basics";
import { Numbers } from "../ui/numbers";
import { useWidth } from "../ui/width";
import type { Drawing } from "./drawing";
import { savePicture } from "./picture";

const SAVE_ICON = "M12 4v11M7 11l5 5 5-5M5 20h14";

/** `label` says in words what it shows. Give it a drawing from `useMemo`. */
export function Chart({ label, drawing }: { label: string; drawing: Drawing }) {
  const host = useRef<HTMLDivElement>(null);
  const width = useWidth(host);
  const [trouble, setTrouble] = useState<string>();
  useLayoutEffect(() => {
    if (!width) return;
    const chart = plot({ width, height: drawing.height, ...drawing.options(width) });
    // The content security policy would refuse its style sheet, and ours has the same rules.
    chart.querySelector("style")?.remove();
    chart.setAttribute("aria-hidden", "true");
    host.current!.replaceChildren(chart);
  }, [width, drawing]);

  const save = () =>
    savePicture(host.current!.querySelector("svg")!, label, drawing.legend ?? []).then(
      () => setTrouble(undefined),
      () => setTrouble("This browser cannot make a picture of the chart."),
    );
  return (
    <figure>
      <div ref={host} class="chart" role="img" aria-label={label} style={{ minHeight: drawing.height }} />
      <figcaption>
        <span class="legend">
          {drawing.legend?.map(({ label, colour, opacity }, index) => (
            <span key={index}>
              <i style={{ background: `var(${colour})`, opacity }} />
              <Numbers text={label} />
            </span>
          ))}
        </span>
        <button
          class="quiet icon"
          title="Save as a picture"
          aria-label="Save as a picture"
          onClick={() => void save()}
        >
          <svg viewBox="0 0 24 24" aria-hidden="true">
            <path d={SAVE_ICON} />
          </svg>
        </button>
      </figcaption>
      <Notice tone="bad">{trouble}</Notice>
    </figure>
  );
}
