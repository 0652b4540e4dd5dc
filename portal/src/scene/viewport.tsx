import { useEffect, useRef, useState } from "preact/hooks";

import { Notice } from "../ui/basics";
import { type Hit, Stage } from "./stage";

/** A pointer that moved further was turning the view. */
const CLICK_PIXELS_MAX = 5;
const ZOOM = 1.4;

const MOVES: { label: string; keys: string; move: (stage: Stage) => void }[] = [
  { label: "Zoom in", keys: "+=", move: (stage) => stage.zoom(ZOOM) },
  { label: "Zoom out", keys: "-_", move: (stage) => stage.zoom(1 / ZOOM) },
  { label: "Fit the view", keys: "0", move: (stage) => stage.fit() },
];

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
  const press = ({ key, ctrlKey, metaKey }: KeyboardEvent) =>
    !ctrlKey && !metaKey && MOVES.find(({ keys }) => keys.includes(key))?.move(stage.current!);
  return (
    <>
      <canvas
        ref={canvas}
        class="viewport"
        role="img"
        aria-label={label}
        tabIndex={0}
        onPointerDown={(event) => (pressed.current = event)}
        onClick={click}
        onKeyDown={press}
      />
      <div class="row">
        {MOVES.map(({ label, move }) => (
          <button key={label} onClick={() => move(stage.current!)}>
            {label}
          </button>
        ))}
        <span class="muted small">
          Drag to look around. The keys +, − and 0 do as these buttons, and the arrows move.
        </span>
      </div>
    </>
  );
}
