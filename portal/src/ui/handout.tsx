// A link or a command that is meant for another machine, and so needs an address that works there.
import { useRef, useState } from "preact/hooks";

import { keptStore, useStore } from "../lib/store";
import { Notice } from "./basics";

const isLoopback = ({ hostname }: URL | Location): boolean =>
  /^(127\.[\d.]+|0\.0\.0\.0|\[::1?\]|(.*\.)?localhost)$/.test(hostname);

const givenAddress = keptStore("muster.address", "");

interface Props {
  label: string;
  /** Without an address that others reach, it is given this page's own. */
  text: (address: URL) => string;
  /** A link also has its use on this machine. */
  isUsefulHere?: boolean;
}

export function Handout({ label, text, isUsefulHere }: Props) {
  const given = useStore(givenAddress).trim();
  const own = new URL(location.origin);
  if (!isLoopback(own)) return <CopyField label={label} value={text(own)} />;
  const parsed = URL.parse(given.includes("://") ? given : `https://${given}`);
  const address =
    parsed && /^https?:$/.test(parsed.protocol) && /^[\w.:[\]-]+$/.test(parsed.host) ? parsed : undefined;
  const shown = address ?? (isUsefulHere ? own : undefined);
  return (
    <>
      <Notice>
        {`This page's address, ${own.host}, works on this machine only. Give the one at which others reach the ` +
          "sentinel. `muster up --listen 0.0.0.0:7411` lets them, and prints it."}
      </Notice>
      <label class="field">
        The sentinel's address for others
        <input
          value={givenAddress.value}
          placeholder="https://192.168.1.20:7411"
          aria-invalid={given !== "" && !address}
          onInput={(event) => givenAddress.set(event.currentTarget.value)}
        />
      </label>
      {shown && <CopyField label={label} value={text(shown)} />}
    </>
  );
}

/** All of the text can be seen at once. */
function CopyField({ label, value }: { label: string; value: string }) {
  const field = useRef<HTMLElement>(null);
  const [copied, setCopied] = useState<string>();
  const copy = () => {
    getSelection()?.selectAllChildren(field.current!);
    // A page that is not on HTTPS has no clipboard, and then the text is left selected.
    if (isSecureContext)
      navigator.clipboard.writeText(value).then(
        () => setCopied(value),
        () => {},
      );
  };
  return (
    <div class="copy-field" role="group" aria-label={label}>
      <code ref={field}>{value}</code>
      <button onClick={copy}>{copied === value ? "Copied" : isSecureContext ? "Copy" : "Select"}</button>
    </div>
  );
}
