// `npm run types` writes schema.d.ts from what `muster openapi` prints.
import type { components } from "./schema";

export type Schemas = components["schemas"];
export type Job = Schemas["Job"];
// Stopgap until result.rs has these two fields: then `JobResult` is `Schemas["JobResult"]` alone.
export type JobResult = Schemas["JobResult"] & {
  drivers?: Record<string, { first: Estimated; total?: Estimated | null }>;
  rare_event?: {
    metric: string;
    probability?: number | null;
    low?: number | null;
    high?: number | null;
    withheld?: string | null;
    runs: number;
    ways: { share: number; iteration: number; inputs: Record<string, number> }[];
  } | null;
};
export type Variant = Schemas["VariantResult"];
export type Metric = Schemas["MetricSummary"];
export type Estimated = Schemas["Estimated"];
export type Series = Schemas["SeriesSummary"];
export type Delta = Schemas["Delta"];
export type Withheld = Schemas["Withheld"];
export type Progress = Schemas["Progress"];
export type FleetNode = Schemas["Node"];
export type World = Schemas["World"];
export type Shape = Schemas["Shape"];

export const hasEnded = (status: Job["status"]): boolean => status !== "pending" && status !== "running";
