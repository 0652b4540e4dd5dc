import { download } from "../lib/files";
import type { Swatch } from "./drawing";

/** Sharp on a slide, and in print. */
const SCALE = 2;
const PADDING = 16;
const LINE = 20;
const TITLE_FONT = "600 14px system-ui, sans-serif";
const LEGEND_FONT = "12px system-ui, sans-serif";
const LABEL_INDENT = 16;

/** As a PNG with its title and legend, in the page's theme. */
export async function savePicture(chart: SVGSVGElement, title: string, legend: Swatch[]): Promise<void> {
  const style = getComputedStyle(chart);
  const colour = (variable: string) => style.getPropertyValue(variable).trim();
  const image = await imageOf(chart, colour);
  const canvas = document.createElement("canvas");
  const pen = canvas.getContext("2d")!;
  pen.font = TITLE_FONT;
  const heading = linesOf(title, pen, image.width);
  pen.font = LEGEND_FONT;
  const rows = legend.flatMap((swatch) =>
    linesOf(swatch.label, pen, image.width - LABEL_INDENT).map((text, index) => ({
      text,
      swatch: index === 0 && swatch,
    })),
  );
  const top = PADDING + (heading.length + 0.5) * LINE;
  const width = image.width + 2 * PADDING;
  const height = top + image.height + rows.length * LINE + PADDING;
  canvas.width = SCALE * width;
  canvas.height = SCALE * height;

  pen.scale(SCALE, SCALE);
  pen.fillStyle = colour("--surface");
  pen.fillRect(0, 0, width, height);
  pen.drawImage(image, PADDING, top);
  pen.textBaseline = "middle";
  pen.fillStyle = colour("--text");
  pen.font = TITLE_FONT;
  heading.forEach((text, row) => pen.fillText(text, PADDING, PADDING + (row + 0.5) * LINE));
  pen.font = LEGEND_FONT;
  rows.forEach(({ text, swatch }, row) => {
    const middle = top + image.height + (row + 0.5) * LINE;
    pen.fillStyle = colour("--muted");
    pen.globalAlpha = 1;
    pen.fillText(text, PADDING + LABEL_INDENT, middle);
    if (!swatch) return;
    pen.fillStyle = colour(swatch.colour);
    pen.globalAlpha = swatch.opacity ?? 1;
    pen.fillRect(PADDING, middle - 5, 10, 10);
  });

  const picture = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  if (!picture) throw new Error("the canvas gave no picture");
  download(`${title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80)}.png`, picture);
}

/** A canvas does not wrap text. A line ends after a space, an underscore or a comma, if it has one. */
function linesOf(text: string, pen: CanvasRenderingContext2D, width: number): string[] {
  const fits = (line: string) => pen.measureText(line).width <= width;
  const pieces = text.split(/(?<=[ _,])/).flatMap((piece) => (fits(piece) ? [piece] : [...piece]));
  const lines = [""];
  for (const piece of pieces) {
    if (fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
    else lines.push(piece);
  }
  return lines;
}

/** Outside the page it has no style sheet, so its colours are written into it. */
async function imageOf(
  chart: SVGSVGElement,
  colour: (variable: string) => string,
): Promise<HTMLImageElement> {
  const copy = chart.cloneNode(true) as SVGSVGElement;
  copy.querySelectorAll('[aria-label="tip"]').forEach((tip) => tip.remove());
  copy.setAttribute("color", colour("--muted"));
  copy.setAttribute("font-size", "11");
  for (const element of copy.querySelectorAll("*")) {
    for (const attribute of ["fill", "stroke"]) {
      const variable = /^var\((.+)\)$/.exec(element.getAttribute(attribute) ?? "")?.[1];
      if (variable) element.setAttribute(attribute, colour(variable));
    }
  }
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`;
  await image.decode();
  return image;
}
