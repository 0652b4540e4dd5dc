import type { ComponentChildren } from "preact";

/** Its length is bounded, since a name may be all digits and must still wrap. */
const NUMBER = /((?:± )?[~+-]{0,2}\d[\d,.]{0,21}(?:e-?\d{1,3})?)/;
/** An interval in either form. It has the stop after it, which would else be free to start a line. */
const RANGE = /(\([-\d,.e]+ to [-\d,.e]+\)[.,]?|[~+-]{0,2}\d[-\d,.e]* ± [-\d,.e]+)/;

/** No line ends inside what the pattern's one group matches. */
export const unbroken = (text: string, pattern = NUMBER): ComponentChildren =>
  text.split(pattern).map((part, index) =>
    index % 2 ? (
      <span key={index} class="unbroken">
        {part}
      </span>
    ) : (
      part
    ),
  );

/** Text in which no line ends inside a number, as it would after the `e-` of `2e-12`, nor needlessly in an interval. */
export function Numbers({ text }: { text: string }) {
  return (
    <span>
      {text.split(RANGE).map((part, index) =>
        index % 2 ? (
          <span key={index} class="range">
            {unbroken(part)}
          </span>
        ) : (
          unbroken(part)
        ),
      )}
    </span>
  );
}

/** For a place that takes text or markup. An empty one stays empty. */
export const withUnbrokenNumbers = (contents: ComponentChildren): ComponentChildren =>
  contents && typeof contents === "string" ? <Numbers text={contents} /> : contents;
