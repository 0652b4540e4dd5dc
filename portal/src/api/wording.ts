// The engine and the sentinel speak to people at a terminal. Here the same thing is a box or a page.

export const OPTIONS = {
  tournament: { label: "Race the variants", hint: "Spend little on those that lose" },
  unmodelled: { label: "Allow what is not modelled", hint: "Combat: list it among the warnings" },
  strangers: { label: "Let strangers work on it", hint: "Lent tabs too. They can read the job" },
} as const;

export type Option = keyof typeof OPTIONS;

const PHRASES: Record<string, string> = {
  "pass --allow-unmodelled": `tick "${OPTIONS.unmodelled.label}"`,
  "pass --pack (`model.data`) a pack": "attach, as `pack.json`, a pack",
  "`muster init` writes a starter": 'the button "Examples" has some to start from',
  "`muster nodes` says why": "the Fleet page says why",
  "`strangers = true` under [schedule] lets them": `ticking "${OPTIONS.strangers.label}" lets them`,
  "start one with --allow-commands": "add a machine with `--allow-commands` on the Fleet page",
  "with that flag": "with `--allow-commands`",
  "an admin can raise it with": "the job goes on next month, or once an admin has raised the cap with",
  "that takes --share": "that takes a node with `--share`",
  "one with --share": "one with `--share`",
  "this join token is": "this invitation is",
  "start it with a --join-token": "ask for a new invitation",
};

export const inPortalWords = (text: string): string =>
  Object.entries(PHRASES).reduce((text, [theirs, ours]) => text.replaceAll(theirs, ours), text);
