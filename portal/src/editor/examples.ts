import asianOption from "../../../examples/asian-option.toml?raw";
import cantilever from "../../../examples/cantilever.toml?raw";
import frost from "../../../examples/combat/frost.simc?raw";
import statWeights from "../../../examples/combat/stat-weights.toml?raw";
import epidemic from "../../../examples/epidemic.toml?raw";
import impedance from "../../../examples/impedance.toml?raw";
import ishigami from "../../../examples/ishigami.toml?raw";
import loot from "../../../examples/loot.toml?raw";
import newsvendor from "../../../examples/newsvendor.toml?raw";
import die from "../../../examples/physics/die.toml?raw";
import dropTest from "../../../examples/physics/drop-test.toml?raw";
import galton from "../../../examples/physics/galton.toml?raw";
import project from "../../../examples/project/job.toml?raw";
import tasks from "../../../examples/project/tasks.csv?raw";
import reinsurance from "../../../examples/reinsurance.toml?raw";
import retirement from "../../../examples/retirement.toml?raw";
import shaft from "../../../examples/shaft.toml?raw";
import tolerance from "../../../examples/tolerance/job.toml?raw";
import parts from "../../../examples/tolerance/parts.csv?raw";
import viscometer from "../../../examples/viscometer.toml?raw";
import wasmJob from "../../../examples/wasm/job.toml?raw";
import wasmModule from "../engine/built/model.wasm?url&inline";

export interface Example {
  text: string;
  /** What it needs attached, by name. */
  files?: Record<string, string | Uint8Array>;
}

const bytesOf = (dataUrl: string): Uint8Array =>
  Uint8Array.from(atob(dataUrl.split(",")[1]!), (byte) => byte.charCodeAt(0));

export const STARTER = shaft;

export const EXAMPLES: Record<string, Record<string, Example>> = {
  Formulas: {
    "Shaft clearance": { text: shaft },
    Viscometer: { text: viscometer },
    "Correlated measurements": { text: impedance },
    "An insurer's year": { text: reinsurance },
  },
  Studies: {
    "How much bread to bake": { text: newsvendor },
    "An option, by Sobol points": { text: asianOption },
    "What drives a function": { text: ishigami },
    "A beam that rarely fails": { text: cantilever },
  },
  "Over time": {
    "A retirement plan": { text: retirement },
    "An epidemic's curve": { text: epidemic },
    "A hundred chests": { text: loot },
  },
  "With a spreadsheet": {
    "Cost and schedule": { text: project, files: { "tasks.csv": tasks } },
    "A tolerance stack": { text: tolerance, files: { "parts.csv": parts } },
  },
  "Your own code": {
    "Savings, in WebAssembly": { text: wasmJob, files: { "model.wasm": bytesOf(wasmModule) } },
  },
  Combat: { "Frost talents (SimC)": { text: frost }, "Stat weights": { text: statWeights } },
  Physics: {
    "A thrown die": { text: die },
    "Galton board": { text: galton },
    "Drop test": { text: dropTest },
  },
};
