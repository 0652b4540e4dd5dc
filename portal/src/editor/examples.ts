import frost from "../../../examples/combat/frost.simc?raw";
import statWeights from "../../../examples/combat/stat-weights.toml?raw";
import newsvendor from "../../../examples/newsvendor.toml?raw";
import die from "../../../examples/physics/die.toml?raw";
import dropTest from "../../../examples/physics/drop-test.toml?raw";
import galton from "../../../examples/physics/galton.toml?raw";
import shaft from "../../../examples/shaft.toml?raw";
import viscometer from "../../../examples/viscometer.toml?raw";

export const STARTER = shaft;

export const EXAMPLES: Record<string, Record<string, string>> = {
  Formulas: { "Shaft clearance": shaft, Viscometer: viscometer, "How much bread to bake": newsvendor },
  Combat: { "Frost talents (SimC)": frost, "Stat weights": statWeights },
  Physics: { "A thrown die": die, "Galton board": galton, "Drop test": dropTest },
};
