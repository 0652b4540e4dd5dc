interface Props {
  label: string;
  multiple?: boolean;
  onFiles: (files: File[]) => void;
}

export function FileButton({ label, multiple, onFiles }: Props) {
  const take = (input: HTMLInputElement) => {
    onFiles([...(input.files ?? [])]);
    input.value = "";
  };
  return (
    <label class="button">
      {label}
      <input type="file" class="unseen" multiple={multiple} onChange={(event) => take(event.currentTarget)} />
    </label>
  );
}
