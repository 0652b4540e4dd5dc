// The keys of a job file, as the editor offers them. `tests/editor.spec.ts` holds them against the engine's reader.

export interface Key {
  about?: string;
  keys?: Keys;
  /** For a table whose keys the user names. */
  each?: Key;
  /** Its keys are those of this table at the top of the file. */
  namesFrom?: string;
  /** The texts that it takes. */
  words?: string[];
  /** Its keys depend on `model.kind`. */
  byKind?: Record<string, Keys>;
}

export type Keys = Record<string, Key>;

const named = (names: string): Keys => Object.fromEntries(names.split(" ").map((name) => [name, {}]));
const told = (abouts: Record<string, string>): Keys =>
  Object.fromEntries(Object.entries(abouts).map(([name, about]) => [name, { about }]));
const table = (names: string): Key => ({ about: names.replaceAll(" ", ", "), keys: named(names) });

const PARAMETERS = {
  normal: "mean std_dev",
  lognormal: "mu sigma mean std_dev",
  uniform: "min max",
  loguniform: "min max",
  triangular: "min mode max",
  pert: "min mode max lambda",
  trapezoidal: "min left right max",
  student_t: "df location scale",
  logistic: "location scale mean std_dev",
  laplace: "location scale mean std_dev",
  cauchy: "location scale",
  gumbel: "location scale mean std_dev",
  gev: "location scale shape",
  johnson_su: "gamma delta location scale",
  metalog: "p10 median p90 min max",
  beta: "alpha beta mean std_dev",
  kumaraswamy: "alpha beta",
  exponential: "rate mean",
  gamma: "shape scale rate mean std_dev",
  weibull: "shape scale mean std_dev",
  frechet: "shape scale",
  inverse_gamma: "shape scale mean std_dev",
  loglogistic: "shape scale",
  pareto: "shape scale",
  generalized_pareto: "scale shape location",
  inverse_gaussian: "mean shape std_dev",
  burr: "c k scale",
  rayleigh: "scale",
  chi_squared: "df",
  f: "df1 df2",
  bernoulli: "p",
  integer: "min max",
  poisson: "mean",
  binomial: "n p",
  negative_binomial: "n p mean std_dev",
  geometric: "p",
  hypergeometric: "population successes draws",
  choice: "values weights min max",
  data: "file column decimal independent min max",
};

const INPUT: Key = {
  keys: {
    ...Object.fromEntries(Object.entries(PARAMETERS).map(([family, names]) => [family, table(names)])),
    ...told({
      dice: 'such as "3d6"',
      min: "cuts the distribution below",
      max: "cuts the distribution above",
      sum_of: "adds up so many draws",
      each_step: "a new draw at each step",
    }),
  },
};

const BODY: Keys = {
  shape: {
    keys: {
      ball: table("radius"),
      capsule: table("radius half_height"),
      cylinder: table("radius half_height"),
      cuboid: table("half_extents"),
      plane: table("normal"),
      convex_hull: table("points"),
      ...named("compound mesh"),
    },
  },
  kind: { words: ["dynamic", "fixed", "kinematic"] },
  ...named("position rotation velocity angular_velocity mass center_of_mass friction restitution"),
  ...named("linear_damping angular_damping groups collides_with sensor bullet can_sleep"),
};

const MODELS: Record<string, Keys> = {
  formula: {},
  wasm: named("module inputs outputs series fuel memory_mb timeout_secs"),
  combat: {
    spec: { words: ["arcane_mage", "fire_mage", "frost_mage", "retribution_paladin"] },
    fight: table(
      "duration duration_spread targets distance raid_buffs bloodlust_time bloodlust_percent position",
    ),
    ...named(
      "manifest profile data level race talents covenant stats extra_stats gear gear_summary consumables",
    ),
    ...named("rotation allow_unmodelled"),
  },
  physics: {
    ...named("duration step impact_duration until_rest rest_speed gravity length_scale solver_iterations"),
    templates: { each: { keys: BODY } },
    bodies: { each: { keys: { ...BODY, template: {} } } },
    grids: { each: { keys: { ...BODY, ...named("template count spacing stagger jitter") } } },
    joints: { each: table("kind body to anchor axis limits to_anchor rest_length stiffness damping") },
    pushes: { each: table("body at until period force torque velocity impulse torque_impulse") },
  },
};

const MODEL: Key = {
  about: "a model that is more than formulas",
  keys: { kind: { words: Object.keys(MODELS) } },
  byKind: MODELS,
};
const METRICS: Key = { about: "the expressions to report", each: table("value given") };
/** What else a variant or a sweep may change. */
const CHANGEABLE = named("correlations rank_correlations copula tables values series");
const RANGE = table("from to steps");

export const JOB_FILE: Key = {
  keys: {
    ...told({
      name: "a label, which changes no figure",
      iterations: "how many each variant runs, at most",
      seed: "another one gives other draws",
      objective: "the figure to stop on and to rank by",
      subject_to: "constraints that a winner must meet",
      target_error: 'stop at this precision: a number, or "1%"',
      indifference: "a gap too small to matter",
      rare_event: "a metric that is below zero in a very rare failure",
      steps: "how many steps a series has",
      quantiles: "the levels to report",
      tails: "the levels to report the mean beyond",
      probes: "runs far out in the inputs' tails",
      rarest_event: "the rarest event that may matter",
      tolerated_failures: "the share of iterations that may crash",
      values: "expressions that are not reported",
    }),
    inputs: { about: "constants and distributions", each: INPUT },
    metrics: METRICS,
    model: MODEL,
    goal: { about: "which way is better", words: ["maximize", "minimize"], keys: named("closest_to") },
    strategy: { about: "whether losers drop out early", words: ["all", "tournament"] },
    sampling: { about: "how the draws are spread", words: ["random", "sobol", "latin"] },
    drivers: { about: "true finds each input's share of the variance", keys: named("groups") },
    variants: {
      about: "named changes to compare",
      each: {
        keys: {
          inputs: { namesFrom: "inputs", each: INPUT },
          metrics: { ...METRICS, namesFrom: "metrics" },
          model: MODEL,
          ...CHANGEABLE,
        },
      },
    },
    sweep: {
      about: "a variant for each combination",
      keys: {
        inputs: { namesFrom: "inputs", each: RANGE },
        model: MODEL,
        metrics: { namesFrom: "metrics" },
        ...CHANGEABLE,
      },
    },
    sensitivity: {
      about: "a step to each side, for the slope by an input or its parameter",
      namesFrom: "inputs",
    },
    correlations: { about: "Pearson's, as a.b = 0.5", namesFrom: "inputs", each: { namesFrom: "inputs" } },
    rank_correlations: {
      about: "Spearman's, as a.b = 0.5",
      namesFrom: "inputs",
      each: { namesFrom: "inputs" },
    },
    copula: { about: "how correlated inputs share their tails", keys: { t: table("df") } },
    series: { about: "values that move from step to step", each: table("start next report") },
    tables: { about: "lookup tables", each: table("x y between") },
    estimates: {
      about: "three-point estimates from a CSV file",
      each: table("file decimal distribution prefix name min mode max"),
    },
    schedule: { about: "how a fleet runs it", keys: named("priority chunk_iterations strangers audit") },
  },
};
