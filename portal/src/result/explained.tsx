// Figures with what their reader must know beneath them.
import type { Delta, Estimated, JobResult, Metric, Variant } from "../api/types";
import { Numbers } from "../ui/numbers";
import { doubt, figureOf, meanOf, validity, withError } from "./figures";
import { headlineName } from "./objective";

function Remark({ text }: { text?: string }) {
  return text ? <span class="remark"> {text}</span> : null;
}

export function Mean({ of: metric }: { of?: Metric }) {
  return metric ? (
    <>
      <Numbers text={meanOf(metric)} />
      <Remark text={doubt(metric.withheld)} />
      <Remark text={validity(metric)} />
    </>
  ) : null;
}

export function Estimation({ of: figure }: { of: Estimated }) {
  return (
    <>
      <Numbers text={figureOf(figure)} />
      <Remark text={doubt(figure.withheld)} />
    </>
  );
}

export function Headline({ result, variant }: { result: JobResult; variant: Variant }) {
  if (variant.objective) return <Estimation of={variant.objective} />;
  return <Mean of={variant.metrics[headlineName(result)]} />;
}

export function Difference({ of: delta, isSigned }: { of?: Delta | null; isSigned?: boolean }) {
  if (!delta) return null;
  const figure = withError(delta.mean, delta.error);
  return (
    <>
      <Numbers text={isSigned && (delta.mean ?? 0) > 0 ? figure.replace(/^~?/, "$&+") : figure} />
      <Remark text={doubt(delta.withheld)} />
    </>
  );
}
