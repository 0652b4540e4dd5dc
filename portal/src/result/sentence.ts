// A result's answer in plain words. It says no more than the figures beside it.
import type { JobResult, RareEvent, Variant } from "../api/types";
import { count, plural } from "../lib/format";
import { doubt, figureOf, meanOf, quantileOf, validity } from "./figures";
import { goalOf, headlineName } from "./objective";
import { chanceOf } from "./rare-event";
import { isContender, leaderOf, tiesOf } from "./standing";

export function sentenceOf(result: JobResult): string {
  const { rare_event, variants, provisional } = result;
  const ordinary = () =>
    variants.length > 1
      ? comparison(result)
      : `${clause(result, variants[0]!)}.${range(result, variants[0]!)}`;
  const text = rare_event ? rarity(rare_event, variants.length > 1) : ordinary();
  return provisional ? `So far, ${text}` : text.replace(/^\w/, (letter) => letter.toUpperCase());
}

function rarity(event: RareEvent, isCompared: boolean): string {
  const doubts = event.withheld && event.probability != null ? ", with no interval" : "";
  return `${isCompared ? "in the baseline, " : ""}the chance that ${event.metric} is below zero is ${chanceOf(event)}${doubts}.`;
}

/** It starts with a word of our own, so no name changes its case. */
function clause(result: JobResult, variant: Variant): string {
  const name = headlineName(result);
  const metric = variant.objective ? undefined : variant.metrics[name];
  const figure = variant.objective ?? metric;
  if (figure?.mean == null) return `there is no value of ${name}`;
  const subject = !metric
    ? `the value of ${name}`
    : metric.is_probability
      ? `the chance of ${name}`
      : `the mean of ${name}`;
  const remarks = [doubt(figure.withheld), metric && validity(metric)].filter(Boolean).join("; ");
  return `${subject} is ${metric ? meanOf(metric) : figureOf(figure)}${remarks && ` (${remarks})`}`;
}

function range(result: JobResult, variant: Variant): string {
  const metric = variant.objective ? undefined : variant.metrics[headlineName(result)];
  if (!metric || metric.is_probability || metric.min === metric.max) return "";
  if (metric.quantiles["0.025"] == null || metric.quantiles["0.975"] == null) return "";
  return ` The middle 95% of its values lie from ${quantileOf(metric, "0.025")} to ${quantileOf(metric, "0.975")}.`;
}

function comparison(result: JobResult): string {
  const all = `of ${count(result.variants.length)} variants`;
  const leader = leaderOf(result);
  if (!leader || !isContender(result, leader)) {
    const why = result.objective == null ? ", since the job names no objective" : "";
    return `${all}, none can be called the best${why}. In the baseline, ${clause(result, result.variants[0]!)}.`;
  }
  const within = leader.constraints?.length ? " within the constraints" : "";
  const figure = `There, ${clause(result, leader)}`;
  const aim =
    result.closest_to == null
      ? `${goalOf(result)} ${result.objective}`
      : `${result.objective} ${goalOf(result)}`;
  if (result.winner != null)
    return `${all}, ${leader.name} is the best${within}, with the ${aim}. ${figure}.`;
  const ties = tiesOf(result);
  const doubts = ties
    ? `${plural(ties, "other was", "others were")} not shown to be worse`
    : "it was not shown to be the best";
  return `${all}, ${leader.name} comes first, but ${doubts}. ${figure}.`;
}
