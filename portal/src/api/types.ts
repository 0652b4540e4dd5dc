// `npm run types` writes schema.d.ts from what `muster openapi` prints.
import type { components } from "./schema";

export type Schemas = components["schemas"];
export type Job = Schemas["Job"];
export type JobResult = Schemas["JobResult"];
export type Variant = Schemas["VariantResult"];
export type Metric = Schemas["MetricSummary"];
export type Estimated = Schemas["Estimated"];
export type RareEvent = Schemas["RareEvent"];
export type Series = Schemas["SeriesSummary"];
export type Delta = Schemas["Delta"];
export type Withheld = Schemas["Withheld"];
export type Progress = Schemas["Progress"];
export type FleetNode = Schemas["Node"];
export type World = Schemas["World"];
export type Shape = Schemas["Shape"];

export const hasEnded = (status: Job["status"]): boolean => status !== "pending" && status !== "running";
