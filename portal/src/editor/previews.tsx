import { useMemo, useState } from "preact/hooks";

import { Chart } from "../chart/chart";
import { numbersOf, textsOf } from "../chart/draws";
import type { Drawn } from "../engine/desk.worker";
import { count } from "../lib/format";
import { Card } from "../ui/basics";

const SHOWN_MAX = 12;

/** What each random input looks like, so that a wrong parameter is seen before the job runs. */
export function Previews({ inputs }: { inputs: Drawn[] }) {
  const [shown, setShown] = useState(SHOWN_MAX);
  if (inputs.length === 0) return null;
  return (
    <Card
      title="Inputs"
      note={`The baseline's first ${count(inputs[0]!.draws.length)} draws of each random input`}
    >
      <div class="previews">
        {inputs.slice(0, shown).map((input) => (
          <Preview key={input.name} {...input} />
        ))}
      </div>
      {inputs.length > shown && (
        <button onClick={() => setShown(4 * shown)}>Show more of the {count(inputs.length)} inputs</button>
      )}
    </Card>
  );
}

function Preview({ name, draws }: Drawn) {
  const drawing = useMemo(() => {
    const texts = draws.filter((draw) => typeof draw === "string");
    const numbers = draws.filter((draw) => typeof draw === "number");
    return texts.length > 0 ? textsOf(texts) : numbers.length > 0 ? numbersOf(numbers) : undefined;
  }, [draws]);
  const invalid = draws.filter((draw) => draw === null).length;
  return (
    <div>
      <h3>{name}</h3>
      {invalid > 0 && <span class="remark">{count(invalid)} could not be drawn</span>}
      {drawing && <Chart label={`Draws of ${name}`} drawing={drawing} />}
    </div>
  );
}
