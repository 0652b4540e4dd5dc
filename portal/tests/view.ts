// What a 3D view shows, from its pixels.

/** With fewer `lines` than this, no ground is drawn. */
export const NO_GRID = 1500;

/**
 * Counts the pixels that are `colourful`, as moving bodies are; `black`, as pips are; and on grey `lines`. `leftTop` and
 * `rightTop` are the heights of the highest lines near each side, from the top.
 */
export async function look(page) {
  const picture = await page.locator("canvas").screenshot();
  return page.evaluate(async (encoded) => {
    const bytes = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
    const image = await createImageBitmap(new Blob([bytes]));
    const { width, height } = image;
    const pen = new OffscreenCanvas(width, height).getContext("2d");
    pen.drawImage(image, 0, 0);
    const { data } = pen.getImageData(0, 0, width, height);
    const at = (x, y) => data.subarray(4 * (y * width + x), 4 * (y * width + x) + 3);
    const isGrey = (pixel) => Math.max(...pixel) - Math.min(...pixel) < 30;
    const seen = { colourful: 0, black: 0, lines: 0, leftTop: height, rightTop: height };
    const margin = 10;
    for (let y = margin; y < height - margin; y++) {
      for (let x = margin; x < width - margin; x++) {
        const pixel = at(x, y);
        const above = at(x, y - 1);
        if (!isGrey(pixel)) seen.colourful++;
        else if (Math.max(...pixel) < 70) seen.black++;
        else if (isGrey(above) && Math.abs(pixel[0] - above[0]) > 4) {
          seen.lines++;
          if (x < width / 8) seen.leftTop = Math.min(seen.leftTop, y);
          if (x > (7 * width) / 8) seen.rightTop = Math.min(seen.rightTop, y);
        }
      }
    }
    return seen;
  }, picture.toString("base64"));
}
