import { useEffect } from "preact/hooks";

/** Paper has no button that shows more. */
export function useBeforePrint(unfold: () => void): void {
  useEffect(() => {
    addEventListener("beforeprint", unfold);
    return () => removeEventListener("beforeprint", unfold);
  });
}
