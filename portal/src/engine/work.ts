import type { Schemas } from "../api/types";

/** An intent with its files: all that a slot needs to run its chunks. */
export interface Work {
  /** The intent's hash. */
  key: string;
  /** It stays text, since its seed may be too large for a number here. */
  intent: string;
  files: Uint8Array[];
}

export interface Chunk {
  variants: number[];
  start: number;
  end: number;
  /** Where the round of a rare event draws its inputs. Only the engine reads it. */
  steering?: string;
}

/** With neither, it was cancelled. */
export interface Outcome {
  report?: Uint8Array;
  failure?: Pick<Schemas["Failure"], "message"> & Partial<Schemas["Failure"]>;
}

export const iterationsOf = ({ variants, start, end }: Chunk): number => variants.length * (end - start);
