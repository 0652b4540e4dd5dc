// Numbers with no more digits than their error supports, as on the command line.

export type Figure = number | null | undefined;

const NOTHING = "–";
const ROUNDING_NOISE = 1e-12;
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const RELATIVE = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

const magnitude = (value: number): number => (value === 0 ? 0 : Math.floor(Math.log10(Math.abs(value))));

/** Rounded at the digit that is worth ten to the `place`. */
function at(value: number, place: number): string {
  if (value !== 0 && (magnitude(value) > 12 || (place < -9 && magnitude(value) < -4))) {
    return value.toExponential(Math.min(14, Math.max(0, magnitude(value) - place)));
  }
  const [unit, digits] = [10 ** Math.max(place, 0), Math.min(15, Math.max(0, -place))];
  const options = {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    signDisplay: "negative",
  } as const;
  return (place > 0 ? Math.round(value / unit) * unit : value).toLocaleString("en", options);
}

export function plain(value: Figure, digits = 4): string {
  if (value == null) return NOTHING;
  if (Number.isSafeInteger(value)) return count(value);
  return at(value, Math.min(0, magnitude(value) + 1 - digits)).replace(/(\.\d*[1-9])0+$|\.0+$/, "$1");
}

/** At the second significant digit of `error`. */
export function rounded(value: Figure, error: Figure): string {
  const isExact = value == null || !error || error < Math.abs(value) * ROUNDING_NOISE;
  return isExact ? plain(value, 12) : at(value, magnitude(error) - 1);
}

export function withError(value: Figure, error: Figure): string {
  return value == null || error == null
    ? plain(value)
    : `${rounded(value, error)} ± ${rounded(error, error)}`;
}

export const count = (value: number): string => value.toLocaleString("en");
export const short = (value: number): string => SHORT.format(value);
export const percent = (share: number, digits = 1): string => `${(100 * share).toFixed(digits)}%`;
export const plural = (value: number, noun: string, nouns = `${noun}s`): string =>
  `${count(value)} ${value === 1 ? noun : nouns}`;
export const words = (name: string): string => name.replaceAll("_", " ");

export function duration(secs: number): string {
  if (secs < 90) return `${secs.toFixed(secs < 10 ? 1 : 0)} s`;
  if (secs < 5400) return `${Math.round(secs / 60)} min`;
  return secs < 172_800 ? `${(secs / 3600).toFixed(1)} h` : `${count(Math.round(secs / 86_400))} days`;
}

export function ago(time: string): string {
  const secs = (Date.now() - Date.parse(time)) / 1000;
  const unit = UNITS.find(([, length]) => secs >= length);
  return unit ? RELATIVE.format(-Math.floor(secs / unit[1]), unit[0]) : "just now";
}
