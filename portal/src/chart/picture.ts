import { download } from "../lib/files";
import type { Swatch } from "./drawing";

/** Sharp on a slide, and in print. */
const SCALE = 2;
const PADDING = 16;
const LINE = 20;
const FONT = "system-ui, sans-serif";

/** As a PNG with its title and legend, in the page's theme. */
export async function savePicture(chart: SVGSVGElement, title: string, legend: Swatch[]): Promise<void> {
  const style = getComputedStyle(chart);
  const colour = (variable: string) => style.getPropertyValue(variable).trim();
  const image = await imageOf(chart, colour);
  const canvas = document.createElement("canvas");
  const width = image.width + 2 * PADDING;
  const height = image.height + 2 * PADDING + (1.5 + legend.length) * LINE;
  canvas.width = SCALE * width;
  canvas.height = SCALE * height;

  const pen = canvas.getContext("2d")!;
  pen.scale(SCALE, SCALE);
  pen.fillStyle = colour("--surface");
  pen.fillRect(0, 0, width, height);
  pen.drawImage(image, PADDING, PADDING + 1.5 * LINE);
  pen.textBaseline = "middle";
  pen.fillStyle = colour("--text");
  pen.font = `600 14px ${FONT}`;
  pen.fillText(title, PADDING, PADDING + LINE / 2, image.width);
  pen.font = `12px ${FONT}`;
  legend.forEach((swatch, row) => {
    const middle = PADDING + image.height + (2 + row) * LINE;
    pen.fillStyle = colour(swatch.colour);
    pen.globalAlpha = swatch.opacity ?? 1;
    pen.fillRect(PADDING, middle - 5, 10, 10);
    pen.fillStyle = colour("--muted");
    pen.globalAlpha = 1;
    pen.fillText(swatch.label, PADDING + 16, middle, image.width - 16);
  });

  const picture = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  if (!picture) throw new Error("the canvas gave no picture");
  download(`${title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80)}.png`, picture);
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
