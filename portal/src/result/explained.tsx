// Figures with what their reader must know beneath them.
import type { Delta, Metric } from "../api/types";
import { doubt, meanOf, validity, withError } from "./figures";

function Remark({ text }: { text?: string }) {
  return text ? <span class="remark"> {text}</span> : null;
}

export function Mean({ of: metric }: { of?: Metric }) {
  return metric ? (
    <>
      {meanOf(metric)}
      <Remark text={doubt(metric.withheld)} />
      <Remark text={validity(metric)} />
    </>
  ) : null;
}

export function Difference({ of: delta, isSigned }: { of?: Delta | null; isSigned?: boolean }) {
  if (!delta) return null;
  const figure = withError(delta.mean, delta.error);
  return (
    <>
      {isSigned && (delta.mean ?? 0) > 0 ? figure.replace(/^~?/, "$&+") : figure}
      <Remark text={doubt(delta.withheld)} />
    </>
  );
}
