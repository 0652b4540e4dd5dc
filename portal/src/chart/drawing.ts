import type { PlotOptions } from "@observablehq/plot";

export interface Swatch {
  label: string;
  /** A variable of the style sheet, so that it follows the theme. */
  colour: string;
  opacity?: number;
}

/** What a chart shows, at whatever width it is given. */
export interface Drawing {
  height: number;
  options: (width: number) => PlotOptions;
  legend?: Swatch[];
}

export const ACCENT = "var(--accent)";
/** For things that are drawn over one another. */
export const COLOURS = ["--accent", "--second", "--third", "--fourth", "--fifth", "--muted"];
