import { useEffect, useRef, useState } from "preact/hooks";

import { Notice } from "../ui/basics";
import { type Hit, Stage } from "./stage";

/** A pointer that moved further was turning the view. */
const CLICK_PIXELS_MAX = 5;

interface Props {
  label: string;
  onStage: (stage: Stage) => void;
  onPick?: (hit: Hit) => void;
}

export function Viewport({ label, onStage, onPick }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const stage = useRef<Stage>();
  const pressed = useRef<MouseEvent>();
  const [hasFailed, setFailed] = useState(false);
  useEffect(() => {
    if (!canvas.current?.getContext("webgl2", { antialias: true })) return setFailed(true);
    const made = (stage.current = new Stage(canvas.current));
    onStage(made);
    return () => made.dispose();
  }, [onStage]);

  const click = (event: MouseEvent) => {
    const moved = Math.hypot(event.x - (pressed.current?.x ?? 0), event.y - (pressed.current?.y ?? 0));
    const hit = moved <= CLICK_PIXELS_MAX && stage.current?.pick(event);
    if (hit) onPick?.(hit);
  };
  if (hasFailed) return <Notice>This browser cannot draw in 3D, for it has no WebGL 2.</Notice>;
  return (
    <canvas
      ref={canvas}
      class="viewport"
      role="img"
      aria-label={label}
      tabIndex={0}
      onPointerDown={(event) => (pressed.current = event)}
      onClick={click}
    />
  );
}
