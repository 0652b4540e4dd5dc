import { useCallback } from "preact/hooks";

import type { JobResult, Variant } from "../api/types";
import { desk } from "../engine/desk";
import type { Work } from "../engine/work";
import { telemetryOf } from "../result/combat";
import { SceneReplay } from "./scene-replay";
import { Timeline } from "./timeline";

interface Props {
  result: JobResult;
  variant: Variant;
  loadWork: () => Promise<Omit<Work, "key">>;
}

/** Single iterations of a finished job, played again in this tab. */
export function Replays({ result, variant, loadWork }: Props) {
  const version = result.engine_version;
  const replay = useCallback(
    async (iteration: number) => {
      const work = await loadWork();
      return {
        ...(await (await desk()).replay(work, version, variant.name, iteration)),
        intent: work.intent,
      };
    },
    [loadWork, version, variant.name],
  );
  if (result.provisional) return null;
  if (version.startsWith("physics/"))
    return <SceneReplay replay={replay} result={result} variant={variant} />;
  return version.startsWith("combat/") && variant.telemetry ? (
    <Timeline telemetry={telemetryOf(variant)} replay={replay} />
  ) : null;
}
