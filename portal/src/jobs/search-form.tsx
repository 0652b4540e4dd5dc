import { useLayoutEffect, useState } from "preact/hooks";

import { narrows, type Search, STATUSES } from "./search";

interface Props {
  search: Search;
  onSearch: (search: Partial<Search>) => void;
}

export function SearchForm({ search, onSearch }: Props) {
  const [typed, setTyped] = useState(search);
  useLayoutEffect(() => setTyped(search), [search]);
  const bound = (key: keyof Search) => ({
    value: typed[key],
    onInput: ({ currentTarget: { value } }: { currentTarget: { value: string } }) =>
      setTyped((typed) => ({ ...typed, [key]: value })),
  });
  const submit = (event: Event) => {
    event.preventDefault();
    onSearch(typed);
  };
  return (
    <form class="search" role="search" onSubmit={submit}>
      <label class="field broad">
        Name
        <input placeholder="Any part of it" {...bound("name")} />
      </label>
      <label class="field">
        Owner
        <input autocapitalize="none" {...bound("owner")} />
      </label>
      <label class="field">
        Status
        <select {...bound("status")}>
          <option value="">any</option>
          {STATUSES.map((status) => (
            <option key={status}>{status}</option>
          ))}
        </select>
      </label>
      <label class="field day">
        First day
        <input type="date" max="9998-12-31" {...bound("from")} />
      </label>
      <label class="field day">
        Last day
        <input type="date" min={typed.from} max="9998-12-31" {...bound("to")} />
      </label>
      <label class="field">
        Start of its id
        <input
          autocapitalize="none"
          pattern="\s*[\da-fA-F]{4}[\da-fA-F\-]{0,32}\s*"
          title="Four or more of the id's first digits"
          {...bound("id")}
        />
      </label>
      <div class="row tight">
        <button>Search</button>
        <button type="button" class="quiet" disabled={!narrows(search)} onClick={() => onSearch({})}>
          Clear
        </button>
      </div>
    </form>
  );
}
