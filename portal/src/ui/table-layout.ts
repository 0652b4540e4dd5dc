import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

import { useWidth } from "./width";

/** Classes of the style sheet. Each needs less room than the one before it. */
const LAYOUTS = ["roomy", "tight", "folded", "stacked"];
const STACKED = LAYOUTS.length - 1;
const PHONE_PIXELS_MAX = 696;

/** The first layout in which a table fits its frame. A figure that is cut off at the edge reads as another. */
export function useTableLayout(frame: RefObject<HTMLElement>, stacksOnPhone: boolean): string {
  const width = useWidth(frame);
  const [needed, setNeeded] = useState({ width, step: 0 });
  // Only a new width starts again from the first, so a table does not jump about as its figures change.
  const measured = needed.width === width ? needed.step : 0;
  const step = stacksOnPhone && width <= PHONE_PIXELS_MAX ? STACKED : measured;
  // eslint-disable-next-line react-hooks/exhaustive-deps -- Any render may widen a cell.
  useLayoutEffect(() => {
    const { scrollWidth, clientWidth } = frame.current!;
    if (scrollWidth > clientWidth && step < STACKED) setNeeded({ width, step: step + 1 });
  });
  return LAYOUTS[step]!;
}
