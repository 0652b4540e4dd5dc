// Numbers with no more digits than their error supports, as on the command line.

export type Figure = number | null | undefined;

/** Floats themselves carry no more. */
const DIGITS_MAX = 15;
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const RELATIVE = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** The place of the first significant digit. */
export const magnitude = (value: number): number => Number(value.toExponential().split("e")[1] ?? 0);

/** The nearest multiple of ten to the `place`. It goes through text, where decimal digits are exact. */
export function round(value: number, place: number): number {
  const decimals = magnitude(value) - place;
  if (decimals >= 0) return Number(value.toExponential(Math.min(decimals, DIGITS_MAX)));
  return Math.abs(value) >= 10 ** place / 2 ? Number(`${Math.sign(value)}e${place}`) : 0;
}

const isOrdinary = (value: number, highest: number): boolean =>
  magnitude(value) >= -4 && magnitude(value) <= highest;
export const scientific = (value: number, decimals?: number): string =>
  value.toExponential(decimals).replace("+", "");

/** Rounded at the digit that is worth ten to the `place`. */
export function at(exact: number, finest: number): string {
  const place = exact === 0 ? finest : Math.max(finest, magnitude(exact) + 1 - DIGITS_MAX);
  const value = round(exact, place);
  const isExtreme = place < -9 || place > 6;
  if (isExtreme && value === 0) return "0";
  if (isExtreme && !isOrdinary(value, 6)) return scientific(value, Math.max(0, magnitude(value) - place));
  const digits = Math.max(0, -place);
  return value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

/** At the second significant digit of `error`. */
export function rounded(value: number, error: number): string {
  const isExact = error <= Math.abs(value) * 10 ** -DIGITS_MAX;
  return isExact ? plain(value) : at(value, magnitude(error) - 1);
}

/** To so many digits at most, without zeros after the last that counts. */
export function significant(exact: number, digits: number): string {
  const value = round(exact, magnitude(exact) + 1 - digits);
  return isOrdinary(value, 12)
    ? value.toLocaleString("en", { maximumFractionDigits: 20 })
    : scientific(value);
}

/** An exact value, without the noise of its last bits. */
export const plain = (value: number): string => significant(value, Number.isSafeInteger(value) ? 16 : 12);

/** An exact value where room is short. */
export function compact(value: number): string {
  const brief = scientific(Number(value.toPrecision(12)));
  return brief.length + 4 < plain(value).length ? brief : plain(value);
}

/** Users' text, with a mark for each control character. */
export const printable = (text: string): string => text.replace(/\p{Cc}/gu, "\ufffd");

export const count = (value: number): string => value.toLocaleString("en");
export const short = (value: number): string => SHORT.format(value);
export const percent = (share: number, digits = 1): string => `${(100 * share).toFixed(digits)}%`;
export const plural = (value: number, noun: string, nouns = `${noun}s`): string =>
  `${count(value)} ${value === 1 ? noun : nouns}`;
export const words = (name: string): string => name.replaceAll("_", " ");

export const clock = (secs: number): string =>
  `${Math.floor(secs / 60)}:${String(Math.floor(secs % 60)).padStart(2, "0")}`;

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
