import { plot, type PlotOptions } from "@observablehq/plot";
import { useEffect, useRef, useState } from "preact/hooks";

/** `label` says in words what it shows. Give it options from `useMemo`. */
export function Chart({ label, options }: { label: string; options: PlotOptions }) {
  const host = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) =>
      requestAnimationFrame(() => setWidth(Math.floor(entry!.contentRect.width))),
    );
    observer.observe(host.current!);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    if (!width) return;
    const chart = plot({ width, ...options });
    // The content security policy would refuse its style sheet, and ours has the same rules.
    chart.querySelector("style")?.remove();
    chart.setAttribute("aria-hidden", "true");
    host.current!.replaceChildren(chart);
  }, [width, options]);
  return <div ref={host} class="chart" role="img" aria-label={label} style={{ minHeight: options.height }} />;
}
